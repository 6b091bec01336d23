// Builds selects, partitions and uniques. Results that do not fit their output are counted, but not written.
#pragma once

#include <optional>

#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

namespace detail {

// It takes either flags or a predicate. A select has no `out_rest`.
inline plan build_selection(const target& where, const iterator& in, const std::optional<iterator>& flags,
                            const iterator& out, const std::optional<iterator>& out_rest,
                            const iterator& out_count, const std::optional<op>& predicate,
                            const count_options& options) {
  members given(where);
  given.input("in", in).input("item_flags", flags).output("out", out);
  if (out_rest) given.output("out_rest", out_rest);
  given.output("out_count", out_count)
      .function("predicate", predicate)
      .input("future_count", options.future_count);
  return given.build(out_rest ? "partition" : "select");
}

}  // namespace detail

[[nodiscard]] inline plan build_select(const target& where, const iterator& in, const iterator& out,
                                       const iterator& out_count, const op& predicate,
                                       const count_options& options = {}) {
  return detail::build_selection(where, in, std::nullopt, out, std::nullopt, out_count, predicate, options);
}

[[nodiscard]] inline plan build_select_flagged(const target& where, const iterator& in, const iterator& flags,
                                               const iterator& out, const iterator& out_count,
                                               const count_options& options = {}) {
  return detail::build_selection(where, in, flags, out, std::nullopt, out_count, std::nullopt, options);
}

[[nodiscard]] inline plan build_partition(const target& where, const iterator& in, const iterator& out,
                                          const iterator& out_rest, const iterator& out_count,
                                          const op& predicate, const count_options& options = {}) {
  return detail::build_selection(where, in, std::nullopt, out, out_rest, out_count, predicate, options);
}

[[nodiscard]] inline plan build_partition_flagged(const target& where, const iterator& in,
                                                  const iterator& flags, const iterator& out,
                                                  const iterator& out_rest, const iterator& out_count,
                                                  const count_options& options = {}) {
  return detail::build_selection(where, in, flags, out, out_rest, out_count, std::nullopt, options);
}

// `out_counts` receives the sizes of the first two parts.
[[nodiscard]] inline plan build_three_way_partition(const target& where, const iterator& in,
                                                    const iterator& out_first, const iterator& out_second,
                                                    const iterator& out_rest, const iterator& out_counts,
                                                    const op& is_first, const op& is_second,
                                                    const count_options& options = {}) {
  return detail::members(where)
      .input("in", in)
      .output("out_first", out_first)
      .output("out_second", out_second)
      .output("out_rest", out_rest)
      .output("out_counts", out_counts)
      .function("is_first", is_first)
      .function("is_second", is_second)
      .input("future_count", options.future_count)
      .build("three_way_partition");
}

// The first item of each run of equal items.
[[nodiscard]] inline plan build_unique(const target& where, const iterator& in, const iterator& out,
                                       const iterator& out_count, const op& equal = equal_to{},
                                       const count_options& options = {}) {
  return detail::members(where)
      .input("in", in)
      .output("out", out)
      .output("out_count", out_count)
      .function("equal", equal)
      .input("future_count", options.future_count)
      .build("unique");
}

// The first key and the first item of each run of equal keys.
[[nodiscard]] inline plan build_unique_by_key(const target& where, const iterator& keys, const iterator& in,
                                              const iterator& out_keys, const iterator& out,
                                              const iterator& out_count, const op& equal = equal_to{},
                                              const count_options& options = {}) {
  return detail::members(where)
      .input("keys", keys)
      .input("in", in)
      .output("out_keys", out_keys)
      .output("out", out)
      .output("out_count", out_count)
      .function("equal", equal)
      .input("future_count", options.future_count)
      .build("unique_by_key");
}

}  // namespace lanefold::jit
