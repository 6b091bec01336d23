// The input that makes a transform into gather_rows.
#pragma once

#include <lanefold/iterators/counting.hpp>
#include <lanefold/iterators/permutation.hpp>
#include <lanefold/iterators/transform.hpp>
#include <lanefold/iterators/zip.hpp>

namespace lanefold::detail {

// A plan's kernel gets only the width, and would take longer to find its reciprocal than to divide.
struct plain_divisor {
  int64 value;

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 quotient_of(int64 dividend) const { return dividend / value; }
};

template <class Divisor>
struct whole_rows {
  Divisor by_width;

  LANEFOLD_HOST_DEVICE int64 operator()(int64 items) const { return by_width.quotient_of(items); }
};

// Given a row and the index of a result, it gives the position of that row's item in the result's column.
template <class Divisor>
struct position_in_row {
  int64 width;
  Divisor by_width;

  LANEFOLD_HOST_DEVICE int64 operator()(const tuple<int64, int64>& place) const {
    const int64 column = get<1>(place) - by_width.quotient_of(get<1>(place)) * width;
    return get<0>(place) * width + column;
  }
};

// Repeats each of the `row_count` items of `of_rows` for every item of its row.
LANEFOLD_CALLS_USER_CODE
template <class OfRows, class Divisor>
LANEFOLD_HOST_DEVICE auto along_rows(const OfRows& of_rows, int64 row_count, Divisor by_width) {
  const transform_iterator rows(counting_iterator<int64>(0), whole_rows<Divisor>{by_width});
  return permutation_iterator(of_rows, rows, row_count);
}

// `rows` has an index for each item of the result.
LANEFOLD_CALLS_USER_CODE
template <class Values, class Rows, class Divisor>
LANEFOLD_HOST_DEVICE auto items_of_rows(const Values& values, int64 value_count, const Rows& rows,
                                        int64 width, Divisor by_width) {
  const counting_iterator<int64> numbers(0);
  // This looks each index up among the rows' numbers, so that a bad one is reported as it was given.
  const permutation_iterator checked_rows(numbers, rows, by_width.quotient_of(value_count));
  const transform_iterator positions(zip_iterator(checked_rows, numbers),
                                     position_in_row<Divisor>{width, by_width});
  return permutation_iterator(values, positions, value_count);
}

}  // namespace lanefold::detail
