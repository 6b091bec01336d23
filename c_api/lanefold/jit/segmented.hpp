// Builds scans and reduces that begin again in each segment.
#pragma once

#include <cstdint>
#include <optional>

#include <lanefold.h>
#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

// How a call's items are cut up. The four functions below make one.
class segments : public detail::struct_description<lf_segments> {
 public:
  using struct_description::struct_description;
};

// Segment s is the items from offsets[s] up to offsets[s + 1].
inline segments offset_segments(const iterator& offsets, const size& segment_count) {
  return segments([offsets, segment_count](detail::builder& builder, lf_segments& made) {
    made.kind = LF_SEGMENTS_OFFSETS;
    made.offsets = builder.make(offsets);
    made.count = builder.number(segment_count);
  });
}

// Segment s is the items from begins[s] up to ends[s], in any order.
inline segments range_segments(const iterator& begins, const iterator& ends, const size& segment_count) {
  return segments([begins, ends, segment_count](detail::builder& builder, lf_segments& made) {
    made.kind = LF_SEGMENTS_RANGES;
    made.offsets = builder.make(begins);
    made.ends = builder.make(ends);
    made.count = builder.number(segment_count);
  });
}

// Every `length` items. The last segment may be shorter.
inline segments fixed_segments(const size& length) {
  return segments([length](detail::builder& builder, lf_segments& made) {
    made.kind = LF_SEGMENTS_FIXED;
    made.length = builder.number(length);
  });
}

// The columns of row-major matrices of `length` rows and `width` columns.
inline segments column_segments(const size& length, const size& width) {
  return segments([length, width](detail::builder& builder, lf_segments& made) {
    made.kind = LF_SEGMENTS_COLUMNS;
    made.length = builder.number(length);
    made.width = builder.number(width);
  });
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
  auto made_segments = sized<lf_segments>();
  builder.fill(cuts, made_segments);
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
