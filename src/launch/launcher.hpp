// Runs a binary on its back end. Launchers know nothing of any one algorithm.
#pragma once

#include <memory>

#include <lanefold/algorithms/framework/check/finding.hpp>
#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/backends/cpu_stream.hpp>

#include "compile/program.hpp"
#include "describe/target.hpp"
#include "launch/bound_call.hpp"
#include "launch/indirect_call.hpp"
#include "launch/launch_shape.hpp"
#include "launch/module.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {

class launcher {
 public:
  launcher() = default;
  launcher(const launcher&) = delete;
  launcher& operator=(const launcher&) = delete;
  virtual ~launcher() = default;

  // `scratch` is the caller's, aligned, or null. The host has no use for it, nor for the schedule.
  virtual void run(bound_call& bound, const detail::schedule& steps, void* scratch) const = 0;

  // Runs the code's checks instead of its job, and waits for them.
  [[nodiscard]] virtual detail::finding inspect(bound_call& bound, const detail::schedule& steps) const = 0;

  // Has `run` make the call with other memory in place of what is bordered.
  virtual void run_indirectly(const bound_call& bound, detail::callback<call> run) const {
    call_indirectly(detail::cpu_stream(bound.memory()), bound, run);
  }

  virtual void run_custom(bound_call& /*bound*/, const launch_shape& /*shape*/,
                          bool /*is_cooperative*/) const {
    fail(error_code::unsupported, "this back end cannot run a custom kernel");
  }

  [[nodiscard]] virtual std::uint32_t resident_blocks(void* /*stream*/, const launch_shape& /*shape*/) const {
    fail(error_code::unsupported,
         "only the CUDA back end has resident blocks, not the host or the simulator");
  }

  [[nodiscard]] virtual heap_counts read_heap_counts(void* stream) const = 0;
};

// The binary must outlive the launcher.
std::unique_ptr<launcher> make_host_launcher(const binary& code, const module_needs& needs);
std::unique_ptr<launcher> make_simulator_launcher(const binary& code, const module_needs& needs,
                                                  const simulation& options);

// Needs no driver until it runs. `loads_now` asks to spare the first call the loading, where it can.
std::unique_ptr<launcher> make_cuda_launcher(const binary& code, const module_needs& needs,
                                             const architecture& arch, bool loads_now);

}  // namespace lanefold::runtime
