// Builds scans and reduces that begin again in each segment.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include <lanefold.h>
#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

// How a call's items are cut up. The four functions below make one.
class segments {
 public:
  using recipe = std::function<void(detail::builder&, lf_segments&)>;

  segments(std::uint32_t kind, recipe steps) : kind_(kind), recipe_(std::move(steps)) {}

  [[nodiscard]] lf_segments make(detail::builder& builder) const {
    auto made = detail::sized<lf_segments>();
    made.kind = kind_;
    recipe_(builder, made);
    return made;
  }

 private:
  std::uint32_t kind_;
  recipe recipe_;
};

// Segment s is the items from offsets[s] up to offsets[s + 1].
inline segments offset_segments(const iterator& offsets, const size& segment_count) {
  const auto recipe = [offsets, segment_count](detail::builder& builder, lf_segments& made) {
    made.offsets = builder.make(offsets);
    made.count = builder.number(segment_count);
  };
  return {LF_SEGMENTS_OFFSETS, recipe};
}

// Segment s is the items from begins[s] up to ends[s], in any order.
inline segments range_segments(const iterator& begins, const iterator& ends, const size& segment_count) {
  const auto recipe = [begins, ends, segment_count](detail::builder& builder, lf_segments& made) {
    made.offsets = builder.make(begins);
    made.ends = builder.make(ends);
    made.count = builder.number(segment_count);
  };
  return {LF_SEGMENTS_RANGES, recipe};
}

// Every `length` items. The last segment may be shorter.
inline segments fixed_segments(const size& length) {
  const auto recipe = [length](detail::builder& builder, lf_segments& made) {
    made.length = builder.number(length);
  };
  return {LF_SEGMENTS_FIXED, recipe};
}

// The columns of row-major matrices of `length` rows and `width` columns.
inline segments column_segments(const size& length, const size& width) {
  const auto recipe = [length, width](detail::builder& builder, lf_segments& made) {
    made.length = builder.number(length);
    made.width = builder.number(width);
  };
  return {LF_SEGMENTS_COLUMNS, recipe};
}

struct segmented_options {
  std::optional<type> accumulator{};
};

namespace detail {

inline plan build_segmented(const target& where, build_function<lf_segmented_desc> build, std::uint32_t flags,
                            const iterator& in, const segments& cuts, const iterator& out, const op& combine,
                            const std::optional<iterator>& init, const segmented_options& options) {
  builder builder(where);
  auto desc = sized<lf_segmented_desc>();
  desc.flags = flags;
  desc.in = builder.make(in);
  const lf_segments made_segments = cuts.make(builder);
  desc.segments = &made_segments;
  desc.out = make_output(builder, out);
  desc.op = builder.make(combine);
  desc.init = builder.make(init);
  desc.accumulator = builder.make(options.accumulator);
  return {builder, build, desc};
}

}  // namespace detail

[[nodiscard]] inline plan build_segmented_inclusive_scan(const target& where, const iterator& in,
                                                         const segments& cuts, const iterator& out,
                                                         const op& combine = plus{},
                                                         const std::optional<iterator>& init = no_init,
                                                         const segmented_options& options = {}) {
  return detail::build_segmented(where, lf_segmented_scan_build, 0, in, cuts, out, combine, init, options);
}

[[nodiscard]] inline plan build_segmented_exclusive_scan(const target& where, const iterator& in,
                                                         const segments& cuts, const iterator& out,
                                                         const op& combine, const iterator& init,
                                                         const segmented_options& options = {}) {
  return detail::build_segmented(where, lf_segmented_scan_build, LF_SCAN_EXCLUSIVE, in, cuts, out, combine,
                                 init, options);
}

[[nodiscard]] inline plan build_segmented_reduce(const target& where, const iterator& in,
                                                 const segments& cuts, const iterator& out,
                                                 const op& combine = plus{},
                                                 const std::optional<iterator>& init = no_init,
                                                 const segmented_options& options = {}) {
  return detail::build_segmented(where, lf_segmented_reduce_build, 0, in, cuts, out, combine, init, options);
}

}  // namespace lanefold::jit
