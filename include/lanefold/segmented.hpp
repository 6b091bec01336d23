// Scans and reduces that begin again in each segment. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/fold/columns/host.hpp>
#include <lanefold/algorithms/fold/columns/kernel.hpp>
#include <lanefold/algorithms/fold/ranges/host.hpp>
#include <lanefold/algorithms/fold/ranges/kernel.hpp>
#include <lanefold/algorithms/fold/rows/host.hpp>
#include <lanefold/algorithms/fold/rows/kernel.hpp>
#include <lanefold/calls/fold_call.hpp>
#include <lanefold/calls/ranges.hpp>
#include <lanefold/calls/segment_kinds.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {
namespace detail {

template <fold_kind Kind, class Backend, class In, class Segments, class Out, class Count, class Op,
          class Init, class... Options>
void fold_by_segments(const Backend& backend, const In& in, const Segments& given, const Out& out,
                      const Count& count, const Op& op, const Init& init, const Options&... options) {
  using types = fold_call<Kind, fold_scope::segments, Backend, In, Out, Count, Op, Init, Options...>;
  if constexpr (report<first_mistake({unless(segment_kind<Segments>::exists, mistake::segments),
                                      types::find_mistake(),
                                      unless(integer_like<Count>, mistake::fixed_count)})>()) {
    using segments = decltype(segment_kind<Segments>::native(given));
    using kind = segment_kind<segments>;
    using T = typename types::accumulator;
    const segmented_job<T, Kind, segments, typename types::in, typename types::out, typename types::op,
                        typename types::init, typename types::total>
        job{segment_kind<Segments>::native(given),
            native_input(in),
            native_iterator(out),
            native_operator(op),
            native_init(init),
            total_among(options...)};

    constexpr bool reduces = Kind == fold_kind::reduce;
    const call_sizes sizes = kind::sizes(job.segments, count);
    const int64 folds = kind::results(sizes);
    const operand results = reduces ? operand{job.out, folds, operand_role::results}
                                    : operand{job.out, every_item, operand_role::output};
    kind::with_operands(job.segments, [&](const auto&... offsets) {
      detail::dispatch(
          backend, in_direction<Options...>(job),
          kind::algorithm(types_of_fold<T, typename types::in, typename types::out>(), reduces),
          terms_of(count, options...).with(sizes, kind::check(job.segments)),
          operand{job.in, every_item, operand_role::input}, results,
          operand{init_iterator(job.init), is_per_segment<Init> ? folds : 1, operand_role::segment_init},
          operand{job.total, folds, operand_role::total}, captures_of(job.op), offsets...);
    });
  }
}

}  // namespace detail

// out[i] = init op in[first] op ... op in[i], where `first` begins the segment of item i.
template <class Backend, class In, class Segments, class Out, class Count, class Op = plus,
          class Init = no_init_t, class... Options>
  requires detail::direct_call<Backend, In, Out, Op>
void segmented_inclusive_scan(Backend backend, In in, Segments segments, Out out, Count count, Op op = {},
                              Init init = Init(), Options... options) {
  detail::fold_by_segments<detail::fold_kind::inclusive_scan>(backend, in, segments, out, count, op, init,
                                                              options...);
}

// out[i] = init op in[first] op ... op in[i - 1]. It needs an init.
template <class Backend, class In, class Segments, class Out, class Count, class Op = plus,
          class Init = no_init_t, class... Options>
  requires detail::direct_call<Backend, In, Out, Op>
void segmented_exclusive_scan(Backend backend, In in, Segments segments, Out out, Count count, Op op = {},
                              Init init = Init(), Options... options) {
  detail::fold_by_segments<detail::fold_kind::exclusive_scan>(backend, in, segments, out, count, op, init,
                                                              options...);
}

// out[s] = the fold of init and the items of segment s. `count` is still the number of items.
template <class Backend, class In, class Segments, class Out, class Count, class Op = plus,
          class Init = no_init_t, class... Options>
  requires detail::direct_call<Backend, In, Out, Op>
void segmented_reduce(Backend backend, In in, Segments segments, Out out, Count count, Op op = {},
                      Init init = Init(), Options... options) {
  detail::fold_by_segments<detail::fold_kind::reduce>(backend, in, segments, out, count, op, init,
                                                      options...);
}

LANEFOLD_TAKES_RANGES(segmented_inclusive_scan)
LANEFOLD_TAKES_RANGES(segmented_exclusive_scan)
LANEFOLD_TAKES_RANGES(segmented_reduce)

}  // namespace lanefold
