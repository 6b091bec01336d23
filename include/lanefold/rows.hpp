// Gathers and selects the rows of a row-major matrix. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/core/divisor.hpp>
#include <lanefold/iterators/counting.hpp>
#include <lanefold/iterators/permutation.hpp>
#include <lanefold/iterators/transform.hpp>
#include <lanefold/select.hpp>
#include <lanefold/transform.hpp>

namespace lanefold {
namespace detail {

struct whole_rows {
  divisor by_width;

  LANEFOLD_HOST_DEVICE int64 operator()(int64 items) const { return by_width.quotient_of(items); }
};

// Given a row and the index of a result, it gives the position of that row's item in the result's column.
struct position_in_row {
  int64 width;
  whole_rows rows_before;

  LANEFOLD_HOST_DEVICE int64 operator()(const tuple<int64, int64>& place) const {
    const int64 column = get<1>(place) - rows_before(get<1>(place)) * width;
    return get<0>(place) * width + column;
  }
};

class row_shape {
 public:
  row_shape(int64 row_count, int64 width) : row_count_(row_count), width_(width) {
    check_not_negative("the number of rows", row_count);
    if (width <= 0) refuse({"a row must have at least one item, not ", width});
    if (row_count > max_extent / width)
      refuse({"no call can have ", row_count, " rows of ", width, " items"});
  }

  [[nodiscard]] int64 size() const { return row_count_ * width_; }
  [[nodiscard]] whole_rows rows_in() const { return {divisor_of(width_)}; }

  // Repeats each item of `of_rows` for every item of its row.
  template <class OfRows>
  [[nodiscard]] auto for_each_item(const OfRows& of_rows) const {
    const transform_iterator rows(counting_iterator<int64>(0), rows_in());
    return permutation_iterator(native_input(of_rows), rows, row_count_);
  }

  // An output that takes a count of items, and stores that of their rows.
  template <class OutCount>
  [[nodiscard]] auto counting_rows(const OutCount& out_count) const {
    return transform_output_iterator(exact_output(native_iterator(out_count)), rows_in());
  }

 private:
  int64 row_count_;
  int64 width_;
};

}  // namespace detail

// Row r of `out` is row indices[r] of `values`, for `count` indices. Every row has `width` items.
template <class Backend, class Values, class Indices, class Out>
  requires detail::direct_call<Backend, Values, Indices, Out>
void gather_rows(Backend backend, Values values, detail::integer_argument value_rows, Indices indices,
                 Out out, detail::integer_argument count, detail::integer_argument width) {
  using namespace detail;
  const row_shape source(value_rows, width);
  const row_shape result(count, width);
  const counting_iterator<int64> numbers(0);
  // This looks each index up among the rows' numbers, so that a bad one is reported as it was given.
  const permutation_iterator rows(numbers, result.for_each_item(indices), value_rows);
  const transform_iterator positions(zip_iterator(rows, numbers), position_in_row{width, result.rows_in()});
  lanefold::transform(backend, permutation_iterator(native_input(values), positions, source.size()), out,
                      result.size(), identity{});
}

// Copies those of the `count` rows whose flag is set. *out_count is how many rows.
template <class Backend, class In, class Flags, class Out, class OutCount, class... Options>
  requires detail::direct_call<Backend, In, Flags, Out, OutCount>
void select_rows(Backend backend, In in, Flags flags, Out out, OutCount out_count,
                 detail::integer_argument count, detail::integer_argument width, Options... options) {
  const detail::row_shape matrix(count, width);
  lanefold::select_flagged(backend, in, matrix.for_each_item(flags), out, matrix.counting_rows(out_count),
                           matrix.size(), options...);
}

// As select_rows, and the other rows go to `out_rest`.
template <class Backend, class In, class Flags, class Out, class OutRest, class OutCount, class... Options>
  requires detail::direct_call<Backend, In, Flags, Out, OutRest, OutCount>
void partition_rows(Backend backend, In in, Flags flags, Out out, OutRest out_rest, OutCount out_count,
                    detail::integer_argument count, detail::integer_argument width, Options... options) {
  const detail::row_shape matrix(count, width);
  lanefold::partition_flagged(backend, in, matrix.for_each_item(flags), out, out_rest,
                              matrix.counting_rows(out_count), matrix.size(), options...);
}

LANEFOLD_TAKES_RANGES(gather_rows)
LANEFOLD_TAKES_RANGES(select_rows)
LANEFOLD_TAKES_RANGES(partition_rows)

}  // namespace lanefold
