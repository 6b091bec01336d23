// Everything that one scan reads and writes.
#pragma once

#include <lanefold/algorithms/init.hpp>

namespace lanefold::detail {

// `total` is a discard iterator where the caller wants none.
template <class Accumulator, bool Exclusive, class In, class Out, class Op, class Init, class Total>
struct scan_job {
  using accumulator = Accumulator;
  static constexpr bool is_exclusive = Exclusive;

  In in;
  Out out;
  Op op;
  Init init;
  Total total;
};

}  // namespace lanefold::detail
