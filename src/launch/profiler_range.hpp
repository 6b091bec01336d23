// NVTX ranges. NVTX has no library: a profiler names one of its own in the environment, and fills in a table
// of functions for each client. The declarations follow nvToolsExt.h, which a build need not have.
#pragma once

namespace lanefold::runtime {

// A range of the domain "lanefold" for as long as it lives. With no profiler it costs a test.
class profiler_range {
 public:
  explicit profiler_range(const char* name) {
    static const bool has_profiler = attach_profiler();
    is_open_ = has_profiler;
    if (is_open_) push(name);
  }
  profiler_range(const profiler_range&) = delete;
  profiler_range& operator=(const profiler_range&) = delete;
  ~profiler_range() {
    if (is_open_) pop();
  }

 private:
  static bool attach_profiler();
  static void push(const char* name);
  static void pop();

  bool is_open_ = false;
};

}  // namespace lanefold::runtime
