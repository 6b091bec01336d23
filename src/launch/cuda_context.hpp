// The calling thread's state in the driver: its context, and its part in graph capture.
#pragma once

#include <cstdint>
#include <optional>

#include "launch/cuda_driver.hpp"

namespace lanefold::runtime {

// Null if this thread has none.
cu::context current_context(const cuda_driver& api);

// The device of this thread's current context, if it has one.
std::optional<cu::device> current_device(const cuda_driver& api);

// For a thread that has none. It keeps the first device's primary context, as under the CUDA runtime.
void provide_context(const cuda_driver& api);

// A context that is made again can have the address of the old one, but never its id. Null is the current
// one.
std::uint64_t id_of(const cuda_driver& api, cu::context context);

// Puts the thread's own context back, if another was borrowed.
class context_loan {
 public:
  explicit context_loan(const cuda_driver& api) : api_(api) {}
  context_loan(const context_loan&) = delete;
  context_loan& operator=(const context_loan&) = delete;
  ~context_loan();

  void borrow(cu::context wanted, cu::context current);

 private:
  const cuda_driver& api_;
  std::optional<cu::context> previous_;
};

// While any thread captures a graph, CUDA by default fails every thread's allocations and waits, and the
// capture with them. Ours concern only their own stream, so this thread is exempt while one of these lives.
class relaxed_capture {
 public:
  explicit relaxed_capture(const cuda_driver& api) : api_(api) { api_.exchange_capture_mode(&mode_); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() { api_.exchange_capture_mode(&mode_); }

 private:
  const cuda_driver& api_;
  int mode_ = cu::relaxed_capture_mode;
};

}  // namespace lanefold::runtime
