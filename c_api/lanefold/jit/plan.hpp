// A plan: compiled work that any number of threads may run at once.
#pragma once

#include <algorithm>
#include <array>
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
#include <lanefold/jit/library.hpp>

namespace lanefold::jit {

struct call_options {
  void* stream = nullptr;          // A cudaStream_t or CUstream. Null is the legacy default stream.
  std::span<std::byte> scratch{};  // Of any alignment and contents. By default the library provides it.
};

class plan {
 public:
  // A compute call allocates nothing unless its plan has more slots than this.
  static constexpr std::size_t slots_on_stack = 128;

  // Called by the build functions. `build` is lf_scan_build or one of its siblings.
  template <class Desc>
  plan(const detail::builder& builder, lf_status (*build)(lf_builder*, const Desc*, lf_plan**),
       const Desc& desc)
      : slots_(builder.slots()) {
    lf_plan* built = nullptr;
    check(build(builder.get(), &desc, &built));
    handle_.reset(built, lf_plan_destroy);
  }

  // Takes one binding for each slot, in any order. CUDA enqueues the work; the other back ends finish it.
  void compute(std::int64_t count, std::span<const binding> bindings,
               const call_options& options = {}) const {
    std::array<lf_arg, slots_on_stack> on_stack;  // NOLINT(*-member-init): `arrange` fills what is used.
    std::vector<lf_arg> on_heap(slots_.size() > slots_on_stack ? slots_.size() : 0);
    const std::span<lf_arg> args(on_heap.empty() ? on_stack.data() : on_heap.data(), slots_.size());
    arrange(bindings, args);

    lf_call call = call_for(count);
    call.args = args.data();
    call.arg_count = args.size();
    call.stream = options.stream;
    call.scratch = options.scratch.data();
    call.scratch_bytes = options.scratch.size();
    check(lf_plan_compute(get(), &call));
  }

  void compute(std::int64_t count, std::initializer_list<binding> bindings,
               const call_options& options = {}) const {
    compute(count, std::span(bindings.begin(), bindings.size()), options);
  }

  // The scratch that suffices for `count` items or fewer.
  [[nodiscard]] std::size_t scratch_bytes(std::int64_t count) const {
    const lf_call call = call_for(count);
    std::size_t bytes = 0;
    check(lf_plan_scratch_bytes(get(), &call, &bytes));
    return bytes;
  }

  // The generated C++, the PTX of a CUDA plan, and the compiler's warnings. Each lives as long as the plan.
  [[nodiscard]] std::string_view source() const { return inspect(LF_INSPECT_SOURCE); }
  [[nodiscard]] std::string_view ptx() const { return inspect(LF_INSPECT_PTX); }
  [[nodiscard]] std::string_view log() const { return inspect(LF_INSPECT_LOG); }

  // For the C ABI. Slots are numbered in the order of their first use in the build function's arguments.
  [[nodiscard]] const lf_plan* get() const noexcept { return handle_.get(); }

 private:
  static lf_call call_for(std::int64_t count) noexcept {
    lf_call call{};
    call.size = sizeof call;
    call.count = count;
    return call;
  }

  // Puts the bindings in the order of their slots.
  void arrange(std::span<const binding> bindings, std::span<lf_arg> args) const {
    for (std::size_t number = 0; number < slots_.size(); ++number) {
      const auto is_for_slot = [&](const binding& each) { return each.slot == slots_[number].get(); };
      const auto found = std::find_if(bindings.begin(), bindings.end(), is_for_slot);
      if (found == bindings.end()) {
        throw error(error_code::invalid,
                    "nothing is bound to slot " + std::to_string(number) + ", " + slots_[number]->role);
      }
      args[number] = found->arg;
    }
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
