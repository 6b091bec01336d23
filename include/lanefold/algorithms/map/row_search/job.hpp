// A search in which each row of the queries has its own row of the sorted items.
#pragma once

#include <lanefold/algorithms/map/search/find_bound.hpp>
#include <lanefold/iterators/counting.hpp>
#include <lanefold/iterators/zip.hpp>

namespace lanefold::detail {

template <class Finder>
struct find_bound_in_row {
  Finder finder;  // Of all the sorted items.
  int64 row_length;
  int64 row_queries;

  template <class Query>
  LANEFOLD_HOST_DEVICE int64 operator()(const Query& query, int64 index) const {
    return finder.within(index / row_queries * row_length, row_length, query);
  }
};

// It runs as a transform of each query and its index.
template <class In, class Out, class Finder>
struct row_search_job {
  In in;
  Out out;
  Finder finder;
  int64 row_count;

  LANEFOLD_CALLS_USER_CODE
  [[nodiscard]] LANEFOLD_HOST_DEVICE auto numbered_queries() const {
    return zip_iterator<In, counting_iterator<int64>>(in, counting_iterator<int64>(0));
  }

  // There is at least one query, and so at least one row.
  LANEFOLD_CALLS_USER_CODE
  [[nodiscard]] LANEFOLD_HOST_DEVICE find_bound_in_row<Finder> op_for(int64 count) const {
    return {finder, finder.sorted_count / row_count, count / row_count};
  }
};

}  // namespace lanefold::detail
