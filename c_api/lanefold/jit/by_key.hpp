// Builds scans and reduces over runs of equal keys.
#pragma once

#include <cstdint>
#include <optional>

#include <lanefold.h>
#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

struct by_key_options {
  op key_equal = equal_to{};
  std::optional<type> accumulator{};
  std::optional<iterator> future_count{};
};

namespace detail {

// The members that follow the outputs.
template <class Desc>
void fill_fold_by_key(builder& builder, Desc& desc, const op& combine, const std::optional<iterator>& init,
                      const by_key_options& options) {
  desc.op = builder.make(combine);
  desc.init = builder.make(init);
  desc.equal = builder.make(options.key_equal);
  desc.accumulator = builder.make(options.accumulator);
  desc.future_count = builder.make(options.future_count);
}

inline plan build_scan_by_key(const target& where, std::uint32_t flags, const iterator& keys,
                              const iterator& in, const iterator& out, const op& combine,
                              const std::optional<iterator>& init, const by_key_options& options) {
  builder builder(where);
  auto desc = sized<lf_scan_by_key_desc>();
  desc.flags = flags;
  desc.keys = builder.make(keys);
  desc.in = builder.make(in);
  desc.out = make_output(builder, out);
  fill_fold_by_key(builder, desc, combine, init, options);
  return {builder, lf_scan_by_key_build, desc};
}

}  // namespace detail

[[nodiscard]] inline plan build_inclusive_scan_by_key(const target& where, const iterator& keys,
                                                      const iterator& in, const iterator& out,
                                                      const op& combine = plus{},
                                                      const std::optional<iterator>& init = no_init,
                                                      const by_key_options& options = {}) {
  return detail::build_scan_by_key(where, 0, keys, in, out, combine, init, options);
}

[[nodiscard]] inline plan build_exclusive_scan_by_key(const target& where, const iterator& keys,
                                                      const iterator& in, const iterator& out,
                                                      const op& combine, const iterator& init,
                                                      const by_key_options& options = {}) {
  return detail::build_scan_by_key(where, LF_SCAN_EXCLUSIVE, keys, in, out, combine, init, options);
}

// For each run, its first key and its fold. `out_count` receives the number of runs.
[[nodiscard]] inline plan build_reduce_by_key(const target& where, const iterator& keys, const iterator& in,
                                              const iterator& out_keys, const iterator& out,
                                              const iterator& out_count, const op& combine = plus{},
                                              const std::optional<iterator>& init = no_init,
                                              const by_key_options& options = {}) {
  detail::builder builder(where);
  auto desc = detail::sized<lf_reduce_by_key_desc>();
  desc.keys = builder.make(keys);
  desc.in = builder.make(in);
  desc.out_keys = detail::make_output(builder, out_keys);
  desc.out = detail::make_output(builder, out);
  desc.out_count = detail::make_output(builder, out_count);
  detail::fill_fold_by_key(builder, desc, combine, init, options);
  return {builder, lf_reduce_by_key_build, desc};
}

// For each run of equal items, its first item and its length.
[[nodiscard]] inline plan build_run_length_encode(const target& where, const iterator& in,
                                                  const iterator& out, const iterator& out_lengths,
                                                  const iterator& out_count, const op& equal = equal_to{},
                                                  const count_options& options = {}) {
  detail::builder builder(where);
  auto desc = detail::sized<lf_run_length_encode_desc>();
  desc.in = builder.make(in);
  desc.out = detail::make_output(builder, out);
  desc.out_lengths = detail::make_output(builder, out_lengths);
  desc.out_count = detail::make_output(builder, out_count);
  desc.equal = builder.make(equal);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_run_length_encode_build, desc};
}

}  // namespace lanefold::jit
