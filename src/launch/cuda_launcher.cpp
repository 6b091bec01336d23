// Enqueues a compiled kernel on a stream.

#include <lanefold/backends/peek.hpp>
#include <lanefold/backends/stream_scratch.hpp>
#include <lanefold/core/fault_message.hpp>

#include "launch/cuda_module.hpp"
#include "launch/cuda_stream.hpp"
#include "launch/cuda_verdict.hpp"
#include "launch/launcher.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

constexpr const char* unreachable = " is in host memory that the GPU cannot reach";

// A kernel that touched other memory would leave the whole process unable to use the GPU.
bool is_reachable(const cuda_driver& api, const cuda_stream& stream, const void* address) {
  int attribute = cu::pointer_memory_type;
  unsigned memory_type = 0;  // Stays zero for memory that the driver has never heard of.
  void* value = &memory_type;
  api.check(api.pointer_attributes(1, &attribute, &value, reinterpret_cast<cu::address>(address)),
            "look up a pointer");
  return memory_type != 0 || detail::may_be_graph_memory(stream, address);
}

void check_buffers_reachable(const cuda_driver& api, const cuda_stream& stream, const bound_call& bound) {
  for (const detail::buffer_use& use : bound.buffers()) {
    if (use.count == 0 || is_reachable(api, stream, use.used_byte())) continue;
    refuse(detail::role_name(use.role), ", in slot ", bound.slot_of(use), ",", unreachable);
  }
}

void check_block_fits(const cuda_driver& api, cu::kernel kernel, cu::device device, const launch_shape& shape,
                      unsigned reserved_bytes) {
  const auto max_threads =
      static_cast<unsigned>(api.kernel_attribute(cu::kernel_max_threads, kernel, device));
  if (shape.threads() > max_threads) {
    refuse("the launch's block has ", shape.threads(), " threads, but this kernel's registers allow ",
           max_threads);
  }
  if (shape.shared_bytes == 0) return;
  const auto max_bytes =
      static_cast<unsigned>(api.kernel_attribute(cu::kernel_max_dynamic_shared_bytes, kernel, device)) -
      reserved_bytes;
  if (shape.shared_bytes > max_bytes) {
    refuse("the launch asks for ", shape.shared_bytes, " bytes of shared memory, but this kernel can have ",
           max_bytes);
  }
}

std::uint32_t count_resident_blocks(const cuda_driver& api, cu::kernel kernel, const cuda_stream& stream,
                                    const launch_shape& shape, unsigned shared_bytes) {
  cu::function function = nullptr;
  api.check(api.get_function(&function, kernel), "load the kernel onto the device");
  int blocks = 0;
  api.check(api.blocks_per_multiprocessor(&blocks, function, static_cast<int>(shape.threads()), shared_bytes),
            "work out the kernel's occupancy");
  return static_cast<std::uint32_t>(blocks * stream.multiprocessors());
}

// A caller's allocator must provide all of a call's memory, so with one nothing is kept.
template <class Enqueue>
detail::fault wait_for_verdict(const cuda_stream& stream, const Enqueue& enqueue) {
  if (detail::is_given(stream.memory()))
    return detail::stream_scratch<cuda_stream>::wait_for_verdict(stream, enqueue);
  cuda_verdict verdict(stream);
  enqueue(verdict.prepare());
  return verdict.read();
}

class cuda_launcher final : public launcher {
 public:
  cuda_launcher(std::shared_ptr<cuda_module> code, bool has_checks)
      : module_(std::move(code)), has_checks_(has_checks) {}

  void run(bound_call& bound, const detail::schedule& steps, void* scratch) const override {
    const cuda_driver& api = driver();
    if (steps.tiles.tile_count == 0) return;
    const cuda_stream stream(api, bound.stream(), bound.memory());
    module_->ready_for(api, stream);

    if (!api.facts(stream.device()).reads_pageable_memory) {
      check_buffers_reachable(api, stream, bound);
      if (scratch != nullptr && !is_reachable(api, stream, scratch)) refuse("the scratch", unreachable);
    }

    // Starting while the kernel before it ends saves a microsecond a call.
    cu::launch_attribute early_start{.id = cu::programmatic_stream_serialization, .value = {1}};
    cu::launch_config config{.grid = {steps.tiles.tile_count, 1, 1},
                             .block = {static_cast<unsigned>(steps.threads), 1, 1},
                             .shared_bytes = with_verdict_word(static_cast<unsigned>(steps.shared_bytes)),
                             .stream = stream.handle(),
                             .attributes = &early_start,
                             .attribute_count = module_->may_start_early() ? 1U : 0U};
    with_verdict(stream, bound, [&](detail::fault* verdict) {
      detail::stream_scratch<cuda_stream>::launch(stream, steps, scratch, [&](detail::tiling tiles) {
        tiles.has_checks = has_checks_;
        tiles.verdict = verdict;
        config.grid[0] = tiles.tile_count;
        module_->launch(api, stream, config, bound.kernel_parameters(&tiles), tiles.phase);
      });
    });
  }

  [[nodiscard]] detail::finding inspect(bound_call& bound, const detail::schedule& steps) const override {
    const cuda_stream stream(driver(), bound.stream(), bound.memory());
    return detail::stream_scratch<cuda_stream>::inspect(stream,
                                                        [&](void* scratch) { run(bound, steps, scratch); });
  }

  void run_indirectly(const bound_call& bound, detail::callback<call> run) const override {
    const cuda_driver& api = driver();
    const cuda_stream stream(api, bound.stream(), bound.memory());
    if (!api.facts(stream.device()).reads_pageable_memory) check_buffers_reachable(api, stream, bound);
    call_indirectly(stream, bound, run);
  }

  void run_custom(bound_call& bound, const launch_shape& shape, bool is_cooperative) const override {
    const cuda_driver& api = driver();
    if (shape.blocks() == 0) return;
    const cuda_stream stream(api, bound.stream(), bound.memory());
    const cu::kernel kernel = module_->ready_for(api, stream);

    if (!api.facts(stream.device()).reads_pageable_memory) check_buffers_reachable(api, stream, bound);
    check_block_fits(api, kernel, stream.device(), shape, with_verdict_word(0));
    const unsigned shared_bytes = with_verdict_word(shape.shared_bytes);
    if (is_cooperative) {
      const std::uint32_t resident = count_resident_blocks(api, kernel, stream, shape, shared_bytes);
      if (shape.blocks() > resident) {
        refuse("a cooperative grid must be resident all at once: it has ", shape.blocks(), " blocks, but ",
               resident, " fit");
      }
    }

    cu::launch_attribute cooperative{.id = cu::cooperative_launch, .value = {1}};
    const cu::launch_config config{.grid = shape.grid,
                                   .block = shape.block,
                                   .shared_bytes = shared_bytes,
                                   .stream = stream.handle(),
                                   .attributes = &cooperative,
                                   .attribute_count = is_cooperative ? 1U : 0U};
    with_verdict(stream, bound, [&](detail::fault* verdict) {
      detail::tiling tiles{};
      tiles.item_count = bound.count();
      tiles.has_checks = has_checks_;
      tiles.verdict = verdict;
      module_->launch(api, stream, config, bound.kernel_parameters(&tiles));
    });
  }

  [[nodiscard]] std::uint32_t resident_blocks(void* handle, const launch_shape& shape) const override {
    const cuda_driver& api = driver();
    const cuda_stream stream(api, handle);
    const cu::kernel kernel = module_->ready_for(api, stream);
    check_block_fits(api, kernel, stream.device(), shape, with_verdict_word(0));
    return count_resident_blocks(api, kernel, stream, shape, with_verdict_word(shape.shared_bytes));
  }

  [[nodiscard]] heap_counts read_heap_counts(void* handle) const override {
    return module_->read_heap_counts(driver(), cuda_stream(driver(), handle));
  }

 private:
  [[nodiscard]] unsigned with_verdict_word(unsigned shared_bytes) const {
    constexpr unsigned word = sizeof(detail::fault*);
    return has_checks_ ? detail::round_up(shared_bytes, word) + word : shared_bytes;
  }

  // Calls enqueue(verdict). Given null, a kernel fails the stream for a fault instead.
  template <class Enqueue>
  void with_verdict(const cuda_stream& stream, const bound_call& bound, const Enqueue& enqueue) const {
    if (!has_checks_ || !bound.waits_for_faults() || stream.is_capturing()) return enqueue(nullptr);
    const detail::fault found = wait_for_verdict(stream, enqueue);
    if (found.exists()) detail::refuse_fault(found);
  }

  std::shared_ptr<cuda_module> module_;
  bool has_checks_;
};

}  // namespace

std::unique_ptr<launcher> make_cuda_launcher(const binary& code, const module_needs& needs,
                                             const architecture& arch, bool loads_now) {
  std::shared_ptr<cuda_module> loaded = cuda_module::of(code, arch, needs);
  if (loads_now) loaded->load_now(driver());
  return std::make_unique<cuda_launcher>(std::move(loaded), code.can_report());
}

}  // namespace lanefold::runtime
