// Everything that one segmented scan or reduce reads and writes. Its kind of segments picks the algorithm.
#pragma once

#include <lanefold/algorithms/fold/init.hpp>
#include <lanefold/core/segments.hpp>

namespace lanefold::detail {

// The segments from `first` up to `end`, or likewise the items.
struct index_range {
  int64 first;
  int64 end;
};

template <class Accumulator, fold_kind Kind, class Segments, class In, class Out, class Op, class Init>
struct segmented_job {
  Segments segments;
  In in;
  Out out;
  Op op;
  Init init;
};

}  // namespace lanefold::detail
