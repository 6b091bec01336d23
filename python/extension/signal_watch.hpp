// Runs Python's signal handlers during a long host or simulator call, so that Ctrl-C stops it.
#pragma once

#include <chrono>
#include <optional>

#include "bindings.hpp"

namespace lanefold::python {

// One serves one call.
class signal_watch {
 public:
  // Computes while other Python threads run. It raises what a handler raised, or else the call's failure.
  void compute(const lf_plan* plan, lf_call call);

 private:
  using clock = std::chrono::steady_clock;

  static int should_stop(void* watch);
  bool is_due();

  std::optional<clock::time_point> next_look_;
  std::optional<nb::python_error> raised_;
};

}  // namespace lanefold::python
