// Builds scans and reduces that begin again in each segment.
#pragma once

#include <optional>

#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

// How a call's items are cut up. The functions below make one.
class segments : public detail::struct_description<detail::members> {
 public:
  using struct_description::struct_description;
};

// Segment s is the items from offsets[s] up to offsets[s + 1].
inline segments offset_segments(const iterator& offsets, const size& segment_count) {
  return segments([=](detail::builder&, detail::members& given) {
    given.input("offsets", offsets).slot("segment_count", segment_count);
  });
}

// Segment s is the items from begins[s] up to ends[s], in any order.
inline segments range_segments(const iterator& begins, const iterator& ends, const size& segment_count) {
  return segments([=](detail::builder&, detail::members& given) {
    given.input("begins", begins).input("ends", ends).slot("segment_count", segment_count);
  });
}

// Every `length` items. The last segment may be shorter.
inline segments fixed_segments(const size& length) {
  return segments([=](detail::builder&, detail::members& given) { given.slot("length", length); });
}

// The columns of row-major matrices of `length` rows and `width` columns.
inline segments column_segments(const size& length, const size& width) {
  return segments(
      [=](detail::builder&, detail::members& given) { given.slot("length", length).slot("width", width); });
}

// As offset_segments, over rows of `width` items. Each column is folded apart.
inline segments row_segments(const iterator& offsets, const size& segment_count, const size& width) {
  return segments([=](detail::builder&, detail::members& given) {
    given.input("offsets", offsets).slot("segment_count", segment_count).slot("width", width);
  });
}

struct segmented_options {
  std::optional<type> accumulator{};
  bool init_per_segment = false;    // Segment s starts from init[s].
  std::optional<iterator> total{};  // A scan writes the fold of each segment to it.
  bool reverse = false;             // Of a scan.
};

namespace detail {

inline plan build_segmented(const target& where, const char* algorithm, bool is_exclusive, const iterator& in,
                            const segments& cuts, const iterator& out, const op& combine,
                            const std::optional<iterator>& init, const segmented_options& options) {
  members described(where);
  described.flag("exclusive", is_exclusive)
      .flag("reverse", options.reverse)
      .input("in", in)
      .group(cuts)
      .output("out", out)
      .function("op", combine)
      .input(options.init_per_segment ? "inits" : "init", init)
      .item_type("accumulator", options.accumulator);
  // A reduce has no such member, so it must not be named unless it is given.
  if (options.total) described.output("total", options.total);
  return described.build(algorithm);
}

}  // namespace detail

[[nodiscard]] inline plan build_segmented_inclusive_scan(const target& where, const iterator& in,
                                                         const segments& cuts, const iterator& out,
                                                         const op& combine = plus{},
                                                         const std::optional<iterator>& init = no_init,
                                                         const segmented_options& options = {}) {
  return detail::build_segmented(where, "segmented_scan", false, in, cuts, out, combine, init, options);
}

[[nodiscard]] inline plan build_segmented_exclusive_scan(const target& where, const iterator& in,
                                                         const segments& cuts, const iterator& out,
                                                         const op& combine, const iterator& init,
                                                         const segmented_options& options = {}) {
  return detail::build_segmented(where, "segmented_scan", true, in, cuts, out, combine, init, options);
}

[[nodiscard]] inline plan build_segmented_reduce(const target& where, const iterator& in,
                                                 const segments& cuts, const iterator& out,
                                                 const op& combine = plus{},
                                                 const std::optional<iterator>& init = no_init,
                                                 const segmented_options& options = {}) {
  return detail::build_segmented(where, "segmented_reduce", false, in, cuts, out, combine, init, options);
}

}  // namespace lanefold::jit
