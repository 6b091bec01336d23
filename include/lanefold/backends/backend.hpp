// How a call reaches a back end.
#pragma once

#include <lanefold/backends/buffer_checks.hpp>

namespace lanefold::detail {

// A back end that runs kernels specialises this with:
//   static tuning device_tuning(const Backend&);
//   static void check_reachable(const Backend&, const void* address, const char* what);
//   template <class Job> static void launch(const Backend&, const Job&, const schedule&, void* scratch);
// `scratch` is the caller's, aligned, or null. The schedule has at least one tile.
template <class Backend>
struct kernel_backend;

template <class Backend>
concept runs_kernels = requires(const Backend& backend) { kernel_backend<Backend>::device_tuning(backend); };

}  // namespace lanefold::detail
