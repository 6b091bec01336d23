// Runs a binary on its back end. Launchers know nothing of any one algorithm.
#pragma once

#include <memory>

#include <lanefold/algorithms/schedule.hpp>

#include "compile/program.hpp"
#include "describe/target.hpp"
#include "launch/bound_call.hpp"

namespace lanefold::runtime {

class launcher {
 public:
  launcher() = default;
  launcher(const launcher&) = delete;
  launcher& operator=(const launcher&) = delete;
  virtual ~launcher() = default;

  // `scratch` is the caller's, aligned, or null. The host has no use for it, nor for the schedule.
  virtual void run(bound_call& bound, const detail::schedule& steps, void* scratch) const = 0;
};

// The binary must outlive the launcher.
std::unique_ptr<launcher> make_host_launcher(const binary& code);
std::unique_ptr<launcher> make_simulator_launcher(const binary& code, const simulation& options);

// Needs no driver until it runs. `loads_now` asks to spare the first call the loading, where it can.
std::unique_ptr<launcher> make_cuda_launcher(const binary& code, const architecture& arch, bool loads_now);

}  // namespace lanefold::runtime
