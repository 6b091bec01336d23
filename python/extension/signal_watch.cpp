#include "signal_watch.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

namespace lanefold::python {

void signal_watch::compute(const lf_plan* plan, lf_call call) {
  call.should_stop = should_stop;
  call.user_data = this;
  const lf_status status = without_gil([&] { return lf_plan_compute(plan, &call); });
  if (raised_) throw nb::python_error(std::move(*raised_));
  check(status);
}

int signal_watch::should_stop(void* watch) {
  auto& self = *static_cast<signal_watch*>(watch);
  // Only the main thread runs handlers, and another that took the GIL as Python exits would be killed.
  if (!self.is_due() || syscall(SYS_gettid) != getpid()) return 0;
  const nb::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() == 0) return 0;
  self.raised_.emplace();
  return 1;
}

// Taking the GIL can cost 5 ms while another thread runs, so a short call never does, and a long one seldom.
bool signal_watch::is_due() {
  constexpr std::chrono::milliseconds period(100);
  const clock::time_point now = clock::now();
  if (next_look_ && now < *next_look_) return false;
  return std::exchange(next_look_, now + period).has_value();
}

}  // namespace lanefold::python
