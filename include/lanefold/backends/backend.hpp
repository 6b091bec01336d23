// How a call reaches a back end.
#pragma once

#include <lanefold/algorithms/framework/check/finding.hpp>
#include <lanefold/backends/buffer_checks.hpp>

namespace lanefold::detail {

// A back end that runs kernels specialises this with:
//   static constexpr bool enqueues_work;
//   static tuning device_tuning(const Backend&);
//   static void check_reachable(const Backend&, const void* address, const char* what);
//   template <class Job> static void launch(const Backend&, const Job&, const schedule&, void* scratch);
//   template <class Job> static finding inspect(const Backend&, const Job& check, const schedule&);
// `scratch` is the caller's, aligned, or null. The schedule has at least one tile.
template <class Backend>
struct kernel_backend;

template <class Backend>
concept runs_kernels = requires(const Backend& backend) { kernel_backend<Backend>::device_tuning(backend); };

// Thrust calls its own algorithms unqualified, so our iterators among the arguments make ours candidates too.
// Its policies are known by a function that argument-dependent lookup finds for nothing else.
template <class Backend>
concept not_a_thrust_policy = !requires(const Backend& policy) { derived_cast(policy); };

}  // namespace lanefold::detail
