// The checked mode of the templates. A call with no indices, offsets or edges compiles none of it.
#pragma once

#include <type_traits>

#include <lanefold/algorithms/framework/check/host.hpp>
#include <lanefold/algorithms/framework/check/kernel.hpp>
#include <lanefold/algorithms/framework/check/schedule.hpp>
#include <lanefold/backends/checked_mode.hpp>
#include <lanefold/backends/host.hpp>
#include <lanefold/calls/operand.hpp>

namespace lanefold::detail {

struct no_check {};

inline bool is_checked_mode() {
#if defined(LANEFOLD_CHECK) && LANEFOLD_CHECK
  return true;
#else
  return environment_asks_for_checks();
#endif
}

template <class Backend>
constexpr bool enqueues_work() {
  if constexpr (runs_kernels<Backend>) {
    return kernel_backend<Backend>::enqueues_work;
  } else {
    return false;
  }
}

template <class Backend, class Source, class Check>
finding inspect(const Backend& backend, const call_sizes& sizes, const Source& source, const Check& check) {
  const check_job<Source, Check> job{source, tuple<Check>(check)};
  if constexpr (runs_kernels<Backend>) {
    using device = kernel_backend<Backend>;
    return device::inspect(backend, job, check_schedule(sizes, device::device_tuning(backend)));
  } else {
    return inspect_on_host(job, host_call{sizes.count, openmp_team});
  }
}

template <class Backend, class Source, class Iterator>
void check_indices(const Backend& backend, const call_sizes& sizes, const Source& source,
                   const operand<Iterator>& used) {
  if constexpr (has_indices<Iterator>) {
    if (!is_checked_mode()) return;
    const index_check<Iterator> check{used.iterator, used.count};
    refuse_if_faulty(detail::inspect(backend, sizes, source, check), used.role);
  }
}

template <class Backend, class Check, class Source, class... Iterators>
void check_data(const Backend& backend, const call_sizes& sizes, const Check& check,
                const operand<Source>& count, const operand<Iterators>&... operands) {
  check_indices(backend, sizes, count.iterator, count);
  (check_indices(backend, sizes, count.iterator, operands), ...);
  if constexpr (!std::is_base_of_v<no_check, Check>) {
    if ((Check::is_routine && !enqueues_work<Backend>()) || is_checked_mode()) {
      refuse_if_faulty(detail::inspect(backend, sizes, count.iterator, check), operand_role::input);
    }
  }
}

}  // namespace lanefold::detail
