// NVTX ranges, by which profilers name the library's calls.
#pragma once

namespace lanefold::runtime {

// A range of the domain "lanefold" for as long as it lives. A build without NVTX's header has none.
class profiler_range {
 public:
  explicit profiler_range(const char* name);
  profiler_range(const profiler_range&) = delete;
  profiler_range& operator=(const profiler_range&) = delete;
  ~profiler_range();
};

}  // namespace lanefold::runtime
