// The op that makes a transform of queries into lower_bound or upper_bound.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/core/search.hpp>
#include <lanefold/operators/order.hpp>

namespace lanefold::detail {

enum class bound_kind { lower, upper };

template <class Side, bound_kind Kind, class Sorted, class Less>
struct find_bound {
  Sorted sorted;
  int64 sorted_count;
  Less less;

  LANEFOLD_CALLS_USER_CODE
  template <class Query>
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool precedes(const value_of<Sorted>& item, const Query& query) const {
    if constexpr (Kind == bound_kind::lower) {
      return goes_before<Side>(less, item, query);
    } else {
      return !goes_before<Side>(less, query, item);
    }
  }

  LANEFOLD_CALLS_USER_CODE
  template <class Query>
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool is_before_bound(int64 index, const Query& query) const {
    return precedes(Side::read(sorted, index), query);
  }

  // The bound among `length` of the sorted items, counted from the first of those.
  template <class Query>
  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 within(int64 first, int64 length, const Query& query) const {
    return partition_point(int64{0}, length,
                           [&](int64 index) { return is_before_bound(first + index, query); });
  }

  template <class Query>
  LANEFOLD_HOST_DEVICE int64 operator()(const Query& query) const {
    return within(0, sorted_count, query);
  }
};

}  // namespace lanefold::detail
