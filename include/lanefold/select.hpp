// Keeps some items, or sorts them into two or three parts, in their order. docs/algorithms.md states the
// semantics.
#pragma once

#include <lanefold/calls/ranges.hpp>
#include <lanefold/calls/select_call.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {

// Copies the items for which the predicate holds. *out_count is how many.
template <class Backend, class In, class Out, class OutCount, class Count, class Predicate, class... Options>
  requires detail::direct_call<Backend, In, Out, OutCount, Predicate>
void select(Backend backend, In in, Out out, OutCount out_count, Count count, Predicate predicate,
            Options... options) {
  detail::run_select(backend, detail::make_select_job(in, detail::choose_by(predicate), out_count, out),
                     count, options...);
}

// Copies the items whose flag is set.
template <class Backend, class In, class Flags, class Out, class OutCount, class Count, class... Options>
  requires detail::direct_call<Backend, In, Flags, Out, OutCount>
void select_flagged(Backend backend, In in, Flags flags, Out out, OutCount out_count, Count count,
                    Options... options) {
  detail::run_select(backend, detail::make_select_job(in, detail::choose_by_flags(flags), out_count, out),
                     count, options...);
}

// As select, and the other items go to `out_rest`.
template <class Backend, class In, class Out, class OutRest, class OutCount, class Count, class Predicate,
          class... Options>
  requires detail::direct_call<Backend, In, Out, OutRest, OutCount, Predicate>
void partition(Backend backend, In in, Out out, OutRest out_rest, OutCount out_count, Count count,
               Predicate predicate, Options... options) {
  const auto job = detail::make_select_job(in, detail::choose_by(predicate), out_count, out, out_rest);
  detail::run_select(backend, job, count, options...);
}

template <class Backend, class In, class Flags, class Out, class OutRest, class OutCount, class Count,
          class... Options>
  requires detail::direct_call<Backend, In, Flags, Out, OutRest, OutCount>
void partition_flagged(Backend backend, In in, Flags flags, Out out, OutRest out_rest, OutCount out_count,
                       Count count, Options... options) {
  const auto job = detail::make_select_job(in, detail::choose_by_flags(flags), out_count, out, out_rest);
  detail::run_select(backend, job, count, options...);
}

// An item goes to the output of the first predicate that holds, or else to `out_rest`. out_counts[0] and
// out_counts[1] are the sizes of the first two parts.
template <class Backend, class In, class OutFirst, class OutSecond, class OutRest, class OutCounts,
          class Count, class IsFirst, class IsSecond, class... Options>
  requires detail::direct_call<Backend, In, OutFirst, OutSecond, OutRest, OutCounts, IsFirst, IsSecond>
void three_way_partition(Backend backend, In in, OutFirst out_first, OutSecond out_second, OutRest out_rest,
                         OutCounts out_counts, Count count, IsFirst is_first, IsSecond is_second,
                         Options... options) {
  const auto chooser = detail::choose_by(is_first, is_second);
  const auto job = detail::make_select_job(in, chooser, out_counts, out_first, out_second, out_rest);
  detail::run_select(backend, job, count, options...);
}

LANEFOLD_TAKES_RANGES(select)
LANEFOLD_TAKES_RANGES(select_flagged)
LANEFOLD_TAKES_RANGES(partition)
LANEFOLD_TAKES_RANGES(partition_flagged)
LANEFOLD_TAKES_RANGES(three_way_partition)

}  // namespace lanefold
