// Builds binary searches.
#pragma once

#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

namespace detail {

inline plan build_search(const target& where, const char* algorithm, const iterator& sorted,
                         const size& sorted_count, const iterator& in, const iterator& out, const op& order,
                         const count_options& options) {
  return members(where)
      .input("sorted", sorted)
      .slot("sorted_count", sorted_count)
      .input("in", in)
      .output("out", out)
      .function("less", order)
      .input("future_count", options.future_count)
      .build(algorithm);
}

inline plan build_row_search(const target& where, const char* algorithm, const iterator& sorted,
                             const size& sorted_count, const iterator& in, const iterator& out,
                             const size& row_count, const op& order) {
  return members(where)
      .input("sorted", sorted)
      .slot("sorted_count", sorted_count)
      .input("in", in)
      .output("out", out)
      .slot("row_count", row_count)
      .function("less", order)
      .build(algorithm);
}

}  // namespace detail

// out[i] = how many sorted items are less than in[i].
[[nodiscard]] inline plan build_lower_bound(const target& where, const iterator& sorted,
                                            const size& sorted_count, const iterator& in, const iterator& out,
                                            const op& order = less{}, const count_options& options = {}) {
  return detail::build_search(where, "lower_bound", sorted, sorted_count, in, out, order, options);
}

// out[i] = how many sorted items in[i] is not less than.
[[nodiscard]] inline plan build_upper_bound(const target& where, const iterator& sorted,
                                            const size& sorted_count, const iterator& in, const iterator& out,
                                            const op& order = less{}, const count_options& options = {}) {
  return detail::build_search(where, "upper_bound", sorted, sorted_count, in, out, order, options);
}

// The sorted items and the queries each make `row_count` rows, and a query is sought in its own row.
[[nodiscard]] inline plan build_lower_bound_by_row(const target& where, const iterator& sorted,
                                                   const size& sorted_count, const iterator& in,
                                                   const iterator& out, const size& row_count,
                                                   const op& order = less{}) {
  return detail::build_row_search(where, "lower_bound_by_row", sorted, sorted_count, in, out, row_count,
                                  order);
}

[[nodiscard]] inline plan build_upper_bound_by_row(const target& where, const iterator& sorted,
                                                   const size& sorted_count, const iterator& in,
                                                   const iterator& out, const size& row_count,
                                                   const op& order = less{}) {
  return detail::build_row_search(where, "upper_bound_by_row", sorted, sorted_count, in, out, row_count,
                                  order);
}

}  // namespace lanefold::jit
