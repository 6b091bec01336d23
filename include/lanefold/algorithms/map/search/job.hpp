// A search is a transform of the queries, for which a kernel may stage the top of the search tree.
#pragma once

#include <lanefold/algorithms/map/search/find_bound.hpp>
#include <lanefold/algorithms/map/transform/job.hpp>
#include <lanefold/iterators/zip.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

template <class In, class Out, class Side, bound_kind Kind, class Sorted, class Less>
using search_job = transform_job<1, zip_iterator<In>, Out, find_bound<Side, Kind, Sorted, Less>>;

// A search below a staged tree reads up to this many last items together.
inline constexpr int max_leaf_length = 8;

// How many queries a thread seeks at once there.
LANEFOLD_HOST_DEVICE constexpr int queries_at_once(int sorted_bytes, int query_bytes) {
  const int widest = larger(sorted_bytes, query_bytes);
  if (widest <= 8) return 4;
  return widest <= 16 ? 2 : 1;
}

// Left alone, the compiler saves registers by making the loads of those searches wait for one another.
LANEFOLD_HOST_DEVICE constexpr int search_resident_blocks(int sorted_bytes, int query_bytes) {
  return queries_at_once(sorted_bytes, query_bytes) > 1 ? 4 : 0;
}

template <class In, class Out, class Side, bound_kind Kind, class Sorted, class Less>
inline constexpr int least_resident_blocks<search_job<In, Out, Side, Kind, Sorted, Less>> =
    search_resident_blocks(sizeof(value_of<Sorted>), sizeof(value_of<In>));

}  // namespace lanefold::detail
