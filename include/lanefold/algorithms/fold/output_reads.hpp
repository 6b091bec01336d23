// An output may read memory too, such as a permutation's indices. A scan stores one packet after another, and
// would wait for each such read in turn, so it prefetches them.
#pragma once

#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

template <class Out>
LANEFOLD_DEVICE void prefetch_output_reads(const Out& out, int64 index) {
  access::for_each_leaf(out, [&](const leaf& memory) {
    if (memory.holds_indices && !memory.is_scattered) prefetch_line(memory.lowest_address(index, 1));
  });
}

}  // namespace lanefold::detail
