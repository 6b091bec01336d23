// Prefix folds. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/fold/scan/host.hpp>
#include <lanefold/algorithms/fold/scan/kernel.hpp>
#include <lanefold/algorithms/fold/scan/schedule.hpp>
#include <lanefold/calls/dispatch.hpp>
#include <lanefold/calls/fold_call.hpp>
#include <lanefold/calls/ranges.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {
namespace detail {

template <fold_kind Kind, class Backend, class In, class Out, class Count, class Op, class Init,
          class... Options>
void scan(const Backend& backend, const In& in, const Out& out, const Count& count, const Op& op,
          const Init& init, const Options&... options) {
  using types = fold_call<Kind, fold_scope::whole, Backend, In, Out, Count, Op, Init, Options...>;
  if constexpr (report<types::find_mistake()>()) {
    using job_type =
        scan_job<typename types::accumulator, Kind == fold_kind::exclusive_scan, typename types::in,
                 typename types::out, typename types::op, typename types::init, typename types::total>;
    const job_type job{native_input(in), native_iterator(out), native_operator(op), native_init(init),
                       total_among(options...)};
    detail::dispatch(backend, in_direction<Options...>(job),
                     scan_scheduler(types_of_fold<typename types::accumulator, typename types::in>()),
                     terms_of(count, options...), operand{job.in, every_item, operand_role::input},
                     operand{job.out, every_item, operand_role::output},
                     operand{job.init, 1, operand_role::init}, operand{job.total, 1, operand_role::total},
                     captures_of(job.op));
  }
}

}  // namespace detail

// out[i] = init op in[0] op ... op in[i]
template <class Backend, class In, class Out, class Count, class Op = plus, class Init = no_init_t,
          class... Options>
  requires detail::direct_call<Backend, In, Out, Op>
void inclusive_scan(Backend backend, In in, Out out, Count count, Op op = {}, Init init = Init(),
                    Options... options) {
  detail::scan<detail::fold_kind::inclusive_scan>(backend, in, out, count, op, init, options...);
}

// out[i] = init op in[0] op ... op in[i - 1]. It needs an init.
template <class Backend, class In, class Out, class Count, class Op = plus, class Init = no_init_t,
          class... Options>
  requires detail::direct_call<Backend, In, Out, Op>
void exclusive_scan(Backend backend, In in, Out out, Count count, Op op = {}, Init init = Init(),
                    Options... options) {
  detail::scan<detail::fold_kind::exclusive_scan>(backend, in, out, count, op, init, options...);
}

LANEFOLD_TAKES_RANGES(inclusive_scan)
LANEFOLD_TAKES_RANGES(exclusive_scan)

}  // namespace lanefold
