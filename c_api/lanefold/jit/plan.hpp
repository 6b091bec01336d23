// A plan: compiled work that any number of threads may run at once.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <lanefold.h>
#include <lanefold/jit/binding.hpp>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/callbacks.hpp>
#include <lanefold/jit/library.hpp>

namespace lanefold::jit {

struct call_options {
  void* stream = nullptr;          // A cudaStream_t or CUstream. Null is the legacy default stream.
  std::span<std::byte> scratch{};  // Of any alignment and contents. By default the library provides it.
  bool wait = false;  // On CUDA, bad data throws instead of failing the stream. See LF_CALL_WAIT.
  const lf_allocator* allocator = nullptr;  // It serves where there is no `scratch`.
};

struct dimensions {
  // NOLINTNEXTLINE(google-explicit-constructor): a number is a shape in x alone, as for CUDA's dim3.
  constexpr dimensions(std::uint32_t in_x, std::uint32_t in_y = 1, std::uint32_t in_z = 1) noexcept
      : x(in_x), y(in_y), z(in_z) {}

  std::uint32_t x, y, z;
};

// How a custom kernel is launched. A grid with 0 in x runs nothing.
struct launch_shape {
  dimensions grid = 1;
  dimensions block = 1;
  std::uint32_t shared_bytes = 0;  // Dynamic shared memory, for each block.
};

struct kernel_resources {
  std::uint32_t registers;     // For each thread.
  std::uint32_t shared_bytes;  // Static, for each block.
  std::uint32_t local_bytes;   // The stack of each thread.
  std::uint32_t spill_store_bytes;
  std::uint32_t spill_load_bytes;
};

// What a plan's heap_buffers have done. Nothing has leaked if allocations equal frees.
struct heap_counts {
  std::uint64_t allocations;  // Those that succeeded.
  std::uint64_t frees;
  std::uint64_t failures;  // Those that the heap could not serve.

  bool operator==(const heap_counts&) const = default;
};

struct save_options {
  std::vector<std::string> archs{};  // CUDA only: those to hold besides the plan's own. They need no GPU.
};

struct load_options {
  std::string arch{};  // CUDA only: what to load for, which then needs no GPU. Empty: the current device.
};

class plan {
 public:
  // A compute call allocates nothing unless its plan has more slots than this.
  static constexpr std::size_t slots_on_stack = 128;

  // Called by the build functions. `build_into(&plan)` calls the C ABI.
  template <std::invocable<lf_plan**> Build>
  plan(const detail::builder& builder, const Build& build_into) : slots_(builder.slots()) {
    lf_plan* built = nullptr;
    detail::check_loading([&] { return build_into(&built); });
    handle_.reset(built, [needed_by_tear_down = builder.kept()](lf_plan* done) { lf_plan_destroy(done); });
  }

  // Opens what `save` gave. `slots` stand for the buffers, values, sizes and stateful ops that the plan was
  // built with, in the order of their first use in the build function's arguments; calls then bind through
  // them. One of another kind or type than the plan's is refused.
  [[nodiscard]] static plan load(std::span<const std::byte> saved, const std::vector<bindable>& slots,
                                 const load_options& options = {}) {
    auto desc = detail::sized<lf_load_desc>();
    desc.arch = detail::c_string_or_null(options.arch);
    lf_plan* loaded = nullptr;
    check(lf_plan_load(saved.data(), saved.size(), &desc, &loaded));
    return {loaded, slots};
  }

  [[nodiscard]] std::vector<std::byte> save(const save_options& options = {}) const {
    const std::vector<const char*> archs = detail::c_strings(options.archs);
    auto desc = detail::sized<lf_save_desc>();
    desc.archs = archs.data();
    desc.arch_count = archs.size();
    void* data = nullptr;
    std::size_t bytes = 0;
    check(lf_plan_save(get(), &desc, &data, &bytes));
    const std::unique_ptr<std::byte, void (*)(void*)> saved(static_cast<std::byte*>(data), lf_free);
    return {saved.get(), saved.get() + bytes};
  }

  // Says where the buffers of a loaded plan must live.
  [[nodiscard]] jit::backend backend() const {
    std::uint32_t number = 0;
    check(lf_plan_backend(get(), &number));
    return static_cast<jit::backend>(number);
  }

  // Takes one binding for each slot, in any order. CUDA enqueues the work; the other back ends finish it.
  void compute(detail::integer_argument count, std::span<const binding> bindings,
               const call_options& options = {}) const {
    run(call_for(count), bindings, options);
  }

  void compute(detail::integer_argument count, std::initializer_list<binding> bindings,
               const call_options& options = {}) const {
    compute(count, std::span(bindings.begin(), bindings.size()), options);
  }

  // As compute, for a custom kernel.
  void launch(const launch_shape& shape, detail::integer_argument count, std::span<const binding> bindings,
              const call_options& options = {}) const {
    const lf_launch c_shape = launch_for(shape);
    run(call_for(count, &c_shape), bindings, options);
  }

  void launch(const launch_shape& shape, detail::integer_argument count,
              std::initializer_list<binding> bindings, const call_options& options = {}) const {
    launch(shape, count, std::span(bindings.begin(), bindings.size()), options);
  }

  // How many blocks of a custom CUDA kernel fit on the stream's device at once, which is the largest
  // cooperative grid. The shape's grid is not read.
  [[nodiscard]] std::uint32_t resident_blocks(const launch_shape& shape, void* stream = nullptr) const {
    const lf_launch c_shape = launch_for(shape);
    lf_call call = call_for(0, &c_shape);
    call.stream = stream;
    std::uint32_t blocks = 0;
    detail::check_loading([&] { return lf_plan_resident_blocks(get(), &call, &blocks); });
    return blocks;
  }

  // The scratch that suffices for `count` items or fewer. Each `size` of the plan needs a binding; the other
  // slots may have one.
  [[nodiscard]] std::size_t scratch_bytes(detail::integer_argument count,
                                          std::span<const binding> bindings = {}) const {
    std::vector<lf_arg> args(slots_.size());
    for (std::size_t number = 0; number < slots_.size(); ++number) {
      if (slots_[number]->is_size) args[number] = bound_to(number, bindings);
    }
    lf_call call = call_for(count);
    call.args = args.data();
    call.arg_count = args.size();
    std::size_t bytes = 0;
    check(lf_plan_scratch_bytes(get(), &call, &bytes));
    return bytes;
  }

  [[nodiscard]] std::size_t scratch_bytes(detail::integer_argument count,
                                          std::initializer_list<binding> bindings) const {
    return scratch_bytes(count, std::span(bindings.begin(), bindings.size()));
  }

  // The generated C++, the PTX of a CUDA plan, and the compiler's warnings. Each lives as long as the plan.
  [[nodiscard]] std::string_view source() const { return inspect(LF_INSPECT_SOURCE); }
  [[nodiscard]] std::string_view ptx() const { return inspect(LF_INSPECT_PTX); }
  [[nodiscard]] std::string_view log() const { return inspect(LF_INSPECT_LOG); }

  // The PTX after link-time optimisation, and the machine code, which needs nvdisasm.
  [[nodiscard]] std::string_view linked_ptx() const { return inspect(LF_INSPECT_LINKED_PTX); }
  [[nodiscard]] std::string_view sass() const { return inspect(LF_INSPECT_SASS); }

  // For a plan with CUDA machine code. It needs no GPU.
  [[nodiscard]] kernel_resources resources() const {
    auto used = detail::sized<lf_resources>();
    check(lf_plan_resources(get(), &used));
    return {used.registers, used.shared_bytes, used.local_bytes, used.spill_store_bytes,
            used.spill_load_bytes};
  }

  // For a target with count_allocations. Waits for the stream, and counts all the plan's work on its device.
  [[nodiscard]] jit::heap_counts heap_counts(void* stream = nullptr) const {
    auto counts = detail::sized<lf_heap_counts>();
    detail::check_loading([&] { return lf_plan_heap_counts(get(), stream, &counts); });
    return {counts.allocations, counts.frees, counts.failures};
  }

  // For the C ABI. Slots are numbered in the order of their first use in the build function's arguments.
  [[nodiscard]] const lf_plan* get() const noexcept { return handle_.get(); }

 private:
  plan(lf_plan* loaded, const std::vector<bindable>& slots) : handle_(loaded, lf_plan_destroy) {
    for (const bindable& each : slots) slots_.push_back(each.slot_);
    check_slot_types();
  }

  void check_slot_types() const {
    detail::builder types({jit::backend::host});
    for (lf_slot number = 0; number < slots_.size(); ++number) {
      const detail::slot& given = *slots_[number];
      const lf_type* held = given.held ? given.held(types) : lf_type_scalar(types.get(), LF_I64);
      check(lf_plan_check_slot(get(), number, given.kind, types.get(), held));
    }
  }

  static lf_call call_for(std::int64_t count, const lf_launch* shape = nullptr) noexcept {
    auto call = detail::sized<lf_call>();
    call.count = count;
    call.launch = shape;
    return call;
  }

  static lf_launch launch_for(const launch_shape& shape) noexcept {
    return {.size = sizeof(lf_launch),
            .shared_bytes = shape.shared_bytes,
            .grid = {shape.grid.x, shape.grid.y, shape.grid.z},
            .block = {shape.block.x, shape.block.y, shape.block.z}};
  }

  void run(lf_call call, std::span<const binding> bindings, const call_options& options) const {
    std::array<lf_arg, slots_on_stack> on_stack;  // NOLINT(*-member-init): `arrange` fills what is used.
    std::vector<lf_arg> on_heap(slots_.size() > slots_on_stack ? slots_.size() : 0);
    const std::span<lf_arg> args(on_heap.empty() ? on_stack.data() : on_heap.data(), slots_.size());
    arrange(bindings, args);

    call.args = args.data();
    call.arg_count = args.size();
    call.flags = options.wait ? LF_CALL_WAIT : 0;
    call.stream = options.stream;
    call.scratch = options.scratch.data();
    call.scratch_bytes = options.scratch.size();
    call.allocator = options.allocator;
    detail::check_loading([&] { return lf_plan_compute(get(), &call); });
  }

  [[nodiscard]] lf_arg bound_to(std::size_t number, std::span<const binding> bindings) const {
    const auto is_for_slot = [&](const binding& each) { return each.slot_ == slots_[number].get(); };
    const auto found = std::find_if(bindings.begin(), bindings.end(), is_for_slot);
    if (found != bindings.end()) return found->arg_;
    throw error(error_code::invalid,
                "nothing is bound to slot " + std::to_string(number) + ", " + slots_[number]->role);
  }

  // Puts the bindings in the order of their slots.
  void arrange(std::span<const binding> bindings, std::span<lf_arg> args) const {
    for (std::size_t number = 0; number < slots_.size(); ++number) args[number] = bound_to(number, bindings);
    if (handle_ && bindings.size() > slots_.size()) {
      throw error(error_code::invalid, "a slot is bound twice, or a binding is not for this plan");
    }
  }

  [[nodiscard]] std::string_view inspect(std::uint32_t what) const {
    const char* text = nullptr;
    check(lf_plan_inspect(get(), what, &text));
    return text;
  }

  std::shared_ptr<lf_plan> handle_;  // A plan never changes, so its copies share it.
  std::vector<detail::shared_slot> slots_;
};

}  // namespace lanefold::jit
