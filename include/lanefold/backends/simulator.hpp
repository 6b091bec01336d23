// The back end that runs the GPU's kernels on the CPU, for tests and debugging. See docs/debugging.md.
#pragma once

#if defined(__CUDACC__)
#error "lanefold: the simulator needs a plain C++ compiler, since nvcc compiles kernels for the GPU only"
#endif

#include <lanefold/backends/backend.hpp>
#include <lanefold/backends/simulator/options.hpp>
#include <lanefold/backends/simulator/simulate.hpp>

namespace lanefold {

// Works on host memory, on the calling thread, and returns when the work is done.
class simulator_backend {
 public:
  simulator_backend() = default;
  explicit simulator_backend(const simulator_options& options, const allocator& memory = {})
      : options_(options), memory_(memory) {}

  [[nodiscard]] const simulator_options& options() const { return options_; }
  [[nodiscard]] const allocator& memory() const { return memory_; }

 private:
  simulator_options options_;
  allocator memory_;
};

namespace detail {

template <>
struct kernel_backend<simulator_backend> {
  static constexpr bool enqueues_work = false;

  static tuning device_tuning(const simulator_backend& backend) { return tuning_for(backend.options()); }

  // All of the host's memory is within reach.
  static void check_reachable(const simulator_backend&, const void*, const char*) {}

  template <class Job>
  static void launch(const simulator_backend& backend, const Job& job, const schedule& plan, void* scratch) {
    simulate(
        plan, backend.options(), scratch,
        [&job](simulated_machine&, const tiling& tiles) { run_kernel(job, tiles); }, backend.memory());
  }

  template <class Job>
  static finding inspect(const simulator_backend& backend, const Job& check, const schedule& plan) {
    check_memory found{};
    launch(backend, check, plan, &found);
    return found.first;
  }
};

}  // namespace detail
}  // namespace lanefold
