// Builds scans and reduces over runs of equal keys.
#pragma once

#include <optional>

#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

struct by_key_options {
  op key_equal = equal_to{};
  std::optional<type> accumulator{};
  std::optional<iterator> future_count{};
  bool reverse = false;  // Of a scan.
};

namespace detail {

inline plan build_scan_by_key(const target& where, bool is_exclusive, const iterator& keys,
                              const iterator& in, const iterator& out, const op& combine,
                              const std::optional<iterator>& init, const by_key_options& options) {
  return members(where)
      .flag("exclusive", is_exclusive)
      .flag("reverse", options.reverse)
      .input("keys", keys)
      .input("in", in)
      .output("out", out)
      .function("op", combine)
      .input("init", init)
      .function("equal", options.key_equal)
      .item_type("accumulator", options.accumulator)
      .input("future_count", options.future_count)
      .build("scan_by_key");
}

}  // namespace detail

[[nodiscard]] inline plan build_inclusive_scan_by_key(const target& where, const iterator& keys,
                                                      const iterator& in, const iterator& out,
                                                      const op& combine = plus{},
                                                      const std::optional<iterator>& init = no_init,
                                                      const by_key_options& options = {}) {
  return detail::build_scan_by_key(where, false, keys, in, out, combine, init, options);
}

[[nodiscard]] inline plan build_exclusive_scan_by_key(const target& where, const iterator& keys,
                                                      const iterator& in, const iterator& out,
                                                      const op& combine, const iterator& init,
                                                      const by_key_options& options = {}) {
  return detail::build_scan_by_key(where, true, keys, in, out, combine, init, options);
}

// For each run, its first key and its fold. `out_count` receives the number of runs.
[[nodiscard]] inline plan build_reduce_by_key(const target& where, const iterator& keys, const iterator& in,
                                              const iterator& out_keys, const iterator& out,
                                              const iterator& out_count, const op& combine = plus{},
                                              const std::optional<iterator>& init = no_init,
                                              const by_key_options& options = {}) {
  return detail::members(where)
      .input("keys", keys)
      .input("in", in)
      .output("out_keys", out_keys)
      .output("out", out)
      .output("out_count", out_count)
      .function("op", combine)
      .input("init", init)
      .function("equal", options.key_equal)
      .item_type("accumulator", options.accumulator)
      .input("future_count", options.future_count)
      .build("reduce_by_key");
}

// For each run of equal items, its first item and its length.
[[nodiscard]] inline plan build_run_length_encode(const target& where, const iterator& in,
                                                  const iterator& out, const iterator& out_lengths,
                                                  const iterator& out_count, const op& equal = equal_to{},
                                                  const count_options& options = {}) {
  return detail::members(where)
      .input("in", in)
      .output("out", out)
      .output("out_lengths", out_lengths)
      .output("out_count", out_count)
      .function("equal", equal)
      .input("future_count", options.future_count)
      .build("run_length_encode");
}

}  // namespace lanefold::jit
