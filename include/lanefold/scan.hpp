// Prefix folds. docs/algorithms.md states the semantics.
#pragma once

#include <cstddef>
#include <cstdint>

#include <lanefold/algorithms/scan/host.hpp>
#include <lanefold/algorithms/scan/kernel.hpp>
#include <lanefold/algorithms/scan/schedule.hpp>
#include <lanefold/calls/dispatch.hpp>
#include <lanefold/calls/fold_call.hpp>

namespace lanefold {
namespace detail {

template <class Accumulator>
inline constexpr scheduler scan_scheduler{
    {sizeof(Accumulator), packet_length_of(sizeof(Accumulator))}, scan_schedule, scan_scratch_bound};

template <fold_kind Kind, class Backend, class In, class Out, class Op, class Init, class... Options>
void scan(const Backend& backend, const In& in, const Out& out, int64 count, const Op& op, const Init& init,
          const Options&... options) {
  using types = fold_call<Kind, Backend, In, Out, Op, Init, Options...>;
  if constexpr (report<types::find_mistake()>()) {
    using job_type =
        scan_job<typename types::accumulator, Kind == fold_kind::exclusive_scan, typename types::in,
                 typename types::out, typename types::op, typename types::init, typename types::total>;
    const job_type job{native_input(in), native_iterator(out), native_operator(op), native_init(init),
                       total_among(options...)};
    check_count(count);
    check_operands(backend, scratch_among(options...), operand{job.in, count, operand_role::input},
                   operand{job.out, count, operand_role::output}, operand{job.init, 1, operand_role::init},
                   operand{job.total, 1, operand_role::total});
    detail::dispatch(backend, job, count, scan_scheduler<typename types::accumulator>,
                     scratch_among(options...));
  }
}

}  // namespace detail

// out[i] = init op in[0] op ... op in[i]
template <class Backend, class In, class Out, class Op = plus, class Init = no_init_t, class... Options>
  requires detail::not_a_thrust_policy<Backend>
void inclusive_scan(Backend backend, In in, Out out, std::int64_t count, Op op = {}, Init init = Init(),
                    Options... options) {
  detail::scan<detail::fold_kind::inclusive_scan>(backend, in, out, count, op, init, options...);
}

// out[i] = init op in[0] op ... op in[i - 1]. It needs an init.
template <class Backend, class In, class Out, class Op = plus, class Init = no_init_t, class... Options>
  requires detail::not_a_thrust_policy<Backend>
void exclusive_scan(Backend backend, In in, Out out, std::int64_t count, Op op = {}, Init init = Init(),
                    Options... options) {
  detail::scan<detail::fold_kind::exclusive_scan>(backend, in, out, count, op, init, options...);
}

// Enough scratch for either scan with these arguments, or with a smaller count.
template <class Backend, class In, class Out, class Op = plus, class Init = no_init_t, class... Options>
std::size_t scan_scratch_bytes(Backend backend, In, Out, std::int64_t count, Op = {}, Init = Init(),
                               Options...) {
  using types = detail::fold_call<detail::fold_kind::inclusive_scan, Backend, In, Out, Op, Init, Options...>;
  if constexpr (detail::report<types::find_mistake()>()) {
    return detail::scratch_bytes_for(backend, count, detail::scan_scheduler<typename types::accumulator>);
  } else {
    return 0;
  }
}

}  // namespace lanefold
