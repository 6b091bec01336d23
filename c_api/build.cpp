#include "build.hpp"

namespace lanefold::c_api {

runtime::segments_description read_segments(const lf_builder& builder, const lf_segments* segments) {
  const lf_segments given = read_versioned(segments, "the description of the segments");
  check_flags(given.reserved, 0, "the segments' `reserved` member");
  if (given.kind == 0) runtime::refuse("the segments have no kind");
  if (given.kind > LF_SEGMENTS_COLUMNS)
    runtime::fail(error_code::unsupported, "unknown kind of segments ", given.kind);

  const bool are_ranges = given.kind == LF_SEGMENTS_RANGES;
  const bool have_offsets = are_ranges || given.kind == LF_SEGMENTS_OFFSETS;
  const bool are_columns = given.kind == LF_SEGMENTS_COLUMNS;
  const bool has_stray_member =
      (have_offsets ? given.length != 0 : given.offsets != nullptr || given.count != 0) ||
      (!are_ranges && given.ends != nullptr) || (!are_columns && given.width != 0);
  if (has_stray_member) runtime::refuse("the segments set a member that their kind does not use");

  return {
      .offsets = have_offsets ? &builder.iterators.required(given.offsets, "the input of offsets") : nullptr,
      .ends = are_ranges ? &builder.iterators.required(given.ends, "the input of ends") : nullptr,
      .extent = checked_slot(have_offsets ? given.count : given.length),
      .are_columns = are_columns,
      .width = checked_slot(given.width)};
}

}  // namespace lanefold::c_api
