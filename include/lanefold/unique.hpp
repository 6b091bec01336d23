// Keeps the first item of each run of equal neighbours. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/calls/ranges.hpp>
#include <lanefold/calls/select_call.hpp>
#include <lanefold/iterators/zip.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {

// *out_count is the number of runs.
template <class Backend, class In, class Out, class OutCount, class Count, class Equal = equal_to,
          class... Options>
  requires detail::direct_call<Backend, In, Out, OutCount, Equal>
void unique(Backend backend, In in, Out out, OutCount out_count, Count count, Equal equal = {},
            Options... options) {
  using namespace detail;
  const key_runs<input_type<In>, operator_type<Equal>> runs{native_input(in), native_operator(equal)};
  run_select(backend, make_select_job(in, runs, out_count, out), count, options...);
}

// The runs are those of the keys, and each keeps its first key and its first item.
template <class Backend, class Keys, class In, class OutKeys, class Out, class OutCount, class Count,
          class Equal = equal_to, class... Options>
  requires detail::direct_call<Backend, Keys, In, OutKeys, Out, OutCount, Equal>
void unique_by_key(Backend backend, Keys keys, In in, OutKeys out_keys, Out out, OutCount out_count,
                   Count count, Equal equal = {}, Options... options) {
  using namespace detail;
  if constexpr (report<find_input_mistake<Backend, Count, input_type<Keys>, input_type<In>>()>()) {
    const key_runs<input_type<Keys>, operator_type<Equal>> runs{native_input(keys), native_operator(equal)};
    const zip_iterator<input_type<Keys>, input_type<In>> pairs(runs.keys, native_input(in));
    using both = zip_iterator<output_type<OutKeys>, output_type<Out>>;
    const with_length<both> out_pairs{both(native_iterator(out_keys), native_iterator(out)),
                                      smaller(known_length(out_keys), known_length(out))};
    run_select(backend, make_select_job(pairs, runs, out_count, out_pairs), count, options...);
  }
}

LANEFOLD_TAKES_RANGES(unique)
LANEFOLD_TAKES_RANGES(unique_by_key)

}  // namespace lanefold
