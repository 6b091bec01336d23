// Builds binary searches, and searches for the smallest or largest item.
#pragma once

#include <lanefold.h>
#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

namespace detail {

inline plan build_search(const target& where, build_function<lf_search_desc> build, const iterator& sorted,
                         const size& sorted_count, const iterator& in, const iterator& out, const op& order,
                         const count_options& options) {
  builder builder(where);
  auto desc = sized<lf_search_desc>();
  desc.sorted = builder.make(sorted);
  desc.sorted_count = builder.number(sorted_count);
  desc.in = builder.make(in);
  desc.out = make_output(builder, out);
  desc.less = builder.make(order);
  desc.future_count = builder.make(options.future_count);
  return {builder, build, desc};
}

inline plan build_extremum(const target& where, build_function<lf_extremum_desc> build, const iterator& in,
                           const iterator& out, const iterator& out_index, const count_options& options) {
  builder builder(where);
  auto desc = sized<lf_extremum_desc>();
  desc.in = builder.make(in);
  desc.out = make_output(builder, out);
  desc.out_index = make_output(builder, out_index);
  desc.future_count = builder.make(options.future_count);
  return {builder, build, desc};
}

}  // namespace detail

// out[i] = how many sorted items are less than in[i].
[[nodiscard]] inline plan build_lower_bound(const target& where, const iterator& sorted,
                                            const size& sorted_count, const iterator& in, const iterator& out,
                                            const op& order = less{}, const count_options& options = {}) {
  return detail::build_search(where, lf_lower_bound_build, sorted, sorted_count, in, out, order, options);
}

// out[i] = how many sorted items in[i] is not less than.
[[nodiscard]] inline plan build_upper_bound(const target& where, const iterator& sorted,
                                            const size& sorted_count, const iterator& in, const iterator& out,
                                            const op& order = less{}, const count_options& options = {}) {
  return detail::build_search(where, lf_upper_bound_build, sorted, sorted_count, in, out, order, options);
}

// The smallest item, and the index of the first such.
[[nodiscard]] inline plan build_arg_min(const target& where, const iterator& in, const iterator& out,
                                        const iterator& out_index, const count_options& options = {}) {
  return detail::build_extremum(where, lf_arg_min_build, in, out, out_index, options);
}

[[nodiscard]] inline plan build_arg_max(const target& where, const iterator& in, const iterator& out,
                                        const iterator& out_index, const count_options& options = {}) {
  return detail::build_extremum(where, lf_arg_max_build, in, out, out_index, options);
}

}  // namespace lanefold::jit
