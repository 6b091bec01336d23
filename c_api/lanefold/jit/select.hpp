// Builds selects, partitions and uniques. Results that do not fit their output are counted, but not written.
#pragma once

#include <optional>

#include <lanefold.h>
#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

namespace detail {

// These two take either flags or a predicate.

inline plan build_select(const target& where, const iterator& in, const std::optional<iterator>& flags,
                         const iterator& out, const iterator& out_count, const std::optional<op>& predicate,
                         const count_options& options) {
  builder builder(where);
  auto desc = sized<lf_select_desc>();
  desc.in = builder.make(in);
  desc.item_flags = builder.make(flags);
  desc.out = make_output(builder, out);
  desc.out_count = make_output(builder, out_count);
  desc.predicate = builder.make(predicate);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_select_build, desc};
}

inline plan build_partition(const target& where, const iterator& in, const std::optional<iterator>& flags,
                            const iterator& out, const iterator& out_rest, const iterator& out_count,
                            const std::optional<op>& predicate, const count_options& options) {
  builder builder(where);
  auto desc = sized<lf_partition_desc>();
  desc.in = builder.make(in);
  desc.item_flags = builder.make(flags);
  desc.out = make_output(builder, out);
  desc.out_rest = make_output(builder, out_rest);
  desc.out_count = make_output(builder, out_count);
  desc.predicate = builder.make(predicate);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_partition_build, desc};
}

}  // namespace detail

[[nodiscard]] inline plan build_select(const target& where, const iterator& in, const iterator& out,
                                       const iterator& out_count, const op& predicate,
                                       const count_options& options = {}) {
  return detail::build_select(where, in, std::nullopt, out, out_count, predicate, options);
}

[[nodiscard]] inline plan build_select_flagged(const target& where, const iterator& in, const iterator& flags,
                                               const iterator& out, const iterator& out_count,
                                               const count_options& options = {}) {
  return detail::build_select(where, in, flags, out, out_count, std::nullopt, options);
}

[[nodiscard]] inline plan build_partition(const target& where, const iterator& in, const iterator& out,
                                          const iterator& out_rest, const iterator& out_count,
                                          const op& predicate, const count_options& options = {}) {
  return detail::build_partition(where, in, std::nullopt, out, out_rest, out_count, predicate, options);
}

[[nodiscard]] inline plan build_partition_flagged(const target& where, const iterator& in,
                                                  const iterator& flags, const iterator& out,
                                                  const iterator& out_rest, const iterator& out_count,
                                                  const count_options& options = {}) {
  return detail::build_partition(where, in, flags, out, out_rest, out_count, std::nullopt, options);
}

// `out_counts` receives the sizes of the first two parts.
[[nodiscard]] inline plan build_three_way_partition(const target& where, const iterator& in,
                                                    const iterator& out_first, const iterator& out_second,
                                                    const iterator& out_rest, const iterator& out_counts,
                                                    const op& is_first, const op& is_second,
                                                    const count_options& options = {}) {
  detail::builder builder(where);
  auto desc = detail::sized<lf_three_way_partition_desc>();
  desc.in = builder.make(in);
  desc.out_first = detail::make_output(builder, out_first);
  desc.out_second = detail::make_output(builder, out_second);
  desc.out_rest = detail::make_output(builder, out_rest);
  desc.out_counts = detail::make_output(builder, out_counts);
  desc.is_first = builder.make(is_first);
  desc.is_second = builder.make(is_second);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_three_way_partition_build, desc};
}

// The first item of each run of equal items.
[[nodiscard]] inline plan build_unique(const target& where, const iterator& in, const iterator& out,
                                       const iterator& out_count, const op& equal = equal_to{},
                                       const count_options& options = {}) {
  detail::builder builder(where);
  auto desc = detail::sized<lf_unique_desc>();
  desc.in = builder.make(in);
  desc.out = detail::make_output(builder, out);
  desc.out_count = detail::make_output(builder, out_count);
  desc.equal = builder.make(equal);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_unique_build, desc};
}

// The first key and the first item of each run of equal keys.
[[nodiscard]] inline plan build_unique_by_key(const target& where, const iterator& keys, const iterator& in,
                                              const iterator& out_keys, const iterator& out,
                                              const iterator& out_count, const op& equal = equal_to{},
                                              const count_options& options = {}) {
  detail::builder builder(where);
  auto desc = detail::sized<lf_unique_by_key_desc>();
  desc.keys = builder.make(keys);
  desc.in = builder.make(in);
  desc.out_keys = detail::make_output(builder, out_keys);
  desc.out = detail::make_output(builder, out);
  desc.out_count = detail::make_output(builder, out_count);
  desc.equal = builder.make(equal);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_unique_by_key_build, desc};
}

}  // namespace lanefold::jit
