// The k largest items, and where they are. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/calls/ranges.hpp>
#include <lanefold/calls/top_k_call.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {

// Writes the k items that are largest under `order`, the largest first, and their indices. The lower index
// wins a tie. Under `greater` they are the smallest.
template <class Backend, class In, class Out, class OutIndices, class Count, class Less = less,
          class... Options>
  requires detail::direct_call<Backend, In, Out, OutIndices, Less>
void top_k(Backend backend, In in, Out out, OutIndices out_indices, Count count, detail::integer_argument k,
           Less order = {}, Options... options) {
  detail::run_top_k(backend, in, detail::whole_input{}, out, out_indices, count, k, order, options...);
}

// Writes k results for each segment, which must have at least k items. Indices count from its begin.
template <class Backend, class In, class Segments, class Out, class OutIndices, class Count,
          class Less = less, class... Options>
  requires detail::direct_call<Backend, In, Out, OutIndices, Less>
void segmented_top_k(Backend backend, In in, Segments segments, Out out, OutIndices out_indices, Count count,
                     detail::integer_argument k, Less order = {}, Options... options) {
  detail::run_top_k(backend, in, segments, out, out_indices, count, k, order, options...);
}

LANEFOLD_TAKES_RANGES(top_k)
LANEFOLD_TAKES_RANGES(segmented_top_k)

}  // namespace lanefold
