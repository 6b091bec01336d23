// Gathers and selects the rows of a row-major matrix. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/map/gather_rows.hpp>
#include <lanefold/core/divisor.hpp>
#include <lanefold/select.hpp>
#include <lanefold/transform.hpp>

namespace lanefold {
namespace detail {

class row_shape {
 public:
  row_shape(int64 row_count, int64 width) : row_count_(row_count), width_(width) {
    check_not_negative("the number of rows", row_count);
    if (width <= 0) refuse({"a row must have at least one item, not ", width});
    if (row_count > max_extent / width)
      refuse({"no call can have ", row_count, " rows of ", width, " items"});
  }

  [[nodiscard]] int64 size() const { return row_count_ * width_; }

  template <class OfRows>
  [[nodiscard]] auto for_each_item(const OfRows& of_rows) const {
    return along_rows(native_input(of_rows), row_count_, divisor_of(width_));
  }

  // An output that takes a count of items, and stores that of their rows.
  template <class OutCount>
  [[nodiscard]] auto counting_rows(const OutCount& out_count) const {
    return transform_output_iterator(exact_output(native_iterator(out_count)),
                                     whole_rows<divisor>{divisor_of(width_)});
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
  const auto items = items_of_rows(native_input(values), source.size(), result.for_each_item(indices), width,
                                   divisor_of(width));
  lanefold::transform(backend, items, out, result.size(), identity{});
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
