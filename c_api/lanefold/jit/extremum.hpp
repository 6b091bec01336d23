// Builds searches for the smallest or largest item.
#pragma once

#include <lanefold/jit/algorithms.hpp>
#include <lanefold/jit/segmented.hpp>

namespace lanefold::jit {

namespace detail {

inline plan build_extremum(const target& where, const char* algorithm, const iterator& in,
                           const segments* cuts, const iterator& out, const iterator& out_index,
                           const op& order, const count_options& options) {
  members given(where);
  given.input("in", in);
  if (cuts != nullptr) given.group(*cuts);
  given.output("out", out).output("out_index", out_index).input("future_count", options.future_count);
  return given.function("less", order).build(algorithm);
}

}  // namespace detail

// The smallest item under `order`, and the index of the first such.
[[nodiscard]] inline plan build_arg_min(const target& where, const iterator& in, const iterator& out,
                                        const iterator& out_index, const count_options& options = {},
                                        const op& order = less{}) {
  return detail::build_extremum(where, "arg_min", in, nullptr, out, out_index, order, options);
}

[[nodiscard]] inline plan build_arg_max(const target& where, const iterator& in, const iterator& out,
                                        const iterator& out_index, const count_options& options = {},
                                        const op& order = less{}) {
  return detail::build_extremum(where, "arg_max", in, nullptr, out, out_index, order, options);
}

// The same for each segment, none of which may be empty. Indices count from its begin.
[[nodiscard]] inline plan build_segmented_arg_min(const target& where, const iterator& in,
                                                  const segments& cuts, const iterator& out,
                                                  const iterator& out_indices, const op& order = less{}) {
  return detail::build_extremum(where, "arg_min", in, &cuts, out, out_indices, order, {});
}

[[nodiscard]] inline plan build_segmented_arg_max(const target& where, const iterator& in,
                                                  const segments& cuts, const iterator& out,
                                                  const iterator& out_indices, const op& order = less{}) {
  return detail::build_extremum(where, "arg_max", in, &cuts, out, out_indices, order, {});
}

}  // namespace lanefold::jit
