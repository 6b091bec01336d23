#include "launch/plan.hpp"

#include <lanefold/backends/simulator/options.hpp>

#include "cache/binary_cache.hpp"
#include "compile/nvrtc_compiler.hpp"
#include "launch/cuda_stream.hpp"

namespace lanefold::runtime {
namespace {

// A thread with no context will be given the first device when it computes.
int current_architecture() {
  const cuda_driver& api = driver();
  return api.facts(current_device(api).value_or(0)).architecture;
}

}  // namespace

plan::plan(const target& where, blueprint design) : design_(std::move(design)) {
  program input{.backend = where.backend,
                .arch = {},
                .source = design_.source,
                .options = where.options,
                .user_includes = design_.user_includes};
  switch (where.backend) {
    case backend_kind::cuda: {
      // A named architecture gets its own tuning on any device, so newer cards can test an older one's path.
      const int tuned_for = where.arch ? where.arch->number : current_architecture();
      input.arch = where.arch ? *where.arch : best_architecture_for(tuned_for);
      require_supported(input.arch);
      code_ = &cached_binary(input);
      tuning_ = detail::tuning_for(tuned_for);
      launcher_ = make_cuda_launcher(*code_, input.arch, !where.arch);
      break;
    }
    case backend_kind::host:
      code_ = &cached_binary(input);
      launcher_ = make_host_launcher(*code_);
      break;
    case backend_kind::simulator:
      code_ = &cached_binary(input);
      tuning_ = detail::tuning_for(simulator_options{.tiny_tiles = where.simulator.tiny_tiles});
      launcher_ = make_simulator_launcher(*code_, where.simulator);
      break;
  }
}

std::uint64_t plan::scratch_bytes(std::int64_t count) const {
  detail::check_count(count);
  if (!tuning_) return 0;
  return design_.scheduler.scratch_bound(count, design_.scheduler.items, *tuning_);
}

void plan::compute(const call& given) const {
  bound_call bound(design_.signature, given);
  detail::schedule steps{};
  void* scratch = nullptr;
  if (tuning_) {
    steps = design_.scheduler.plan(given.count, design_.scheduler.items, *tuning_);
    if (given.scratch.data != nullptr)
      scratch = detail::aligned_scratch(given.scratch, scratch_bytes(given.count));
  }
  launcher_->run(bound, steps, scratch);
}

}  // namespace lanefold::runtime
