// The C ABI's scans and reduces.

#include "build.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

template <class Desc>
runtime::fold_description read_fold(const lf_builder& builder, const Desc& desc) {
  return {.input = builder.iterators.required(desc.in, "the input"),
          .output = builder.iterators.required(desc.out, "the output"),
          .function = builder.ops.required(desc.op, "the op"),
          .init = builder.iterators.optional(desc.init, "the init"),
          .accumulator = builder.types.optional(desc.accumulator, "the accumulator type")};
}

template <class Desc>
runtime::runs_description read_runs(const lf_builder& builder, const Desc& desc) {
  return {.keys = builder.iterators.required(desc.keys, "the input of keys"),
          .equal = builder.ops.optional(desc.equal, "the equality")};
}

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

bool is_exclusive(std::uint32_t flags) { return (flags & LF_SCAN_EXCLUSIVE) != 0; }

}  // namespace

lf_status lf_scan_build(lf_builder* builder, const lf_scan_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "scan", LF_SCAN_EXCLUSIVE, [](const lf_builder& owner, const auto& given) {
    return runtime::scan_description{.fold = read_fold(owner, given),
                                     .total = owner.iterators.optional(given.total, "the total"),
                                     .is_exclusive = is_exclusive(given.flags)};
  });
}

lf_status lf_reduce_build(lf_builder* builder, const lf_reduce_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "reduce", 0, read_fold<lf_reduce_desc>);
}

lf_status lf_segmented_scan_build(lf_builder* builder, const lf_segmented_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "scan", LF_SCAN_EXCLUSIVE, [](const lf_builder& owner, const auto& given) {
    return runtime::segmented_description{.fold = read_fold(owner, given),
                                          .segments = read_segments(owner, given.segments),
                                          .is_exclusive = is_exclusive(given.flags)};
  });
}

lf_status lf_segmented_reduce_build(lf_builder* builder, const lf_segmented_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "reduce", 0, [](const lf_builder& owner, const auto& given) {
    return runtime::segmented_description{
        .fold = read_fold(owner, given), .segments = read_segments(owner, given.segments), .reduces = true};
  });
}

lf_status lf_scan_by_key_build(lf_builder* builder, const lf_scan_by_key_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "scan", LF_SCAN_EXCLUSIVE, [](const lf_builder& owner, const auto& given) {
    return runtime::scan_by_key_description{.runs = read_runs(owner, given),
                                            .fold = read_fold(owner, given),
                                            .is_exclusive = is_exclusive(given.flags)};
  });
}

lf_status lf_reduce_by_key_build(lf_builder* builder, const lf_reduce_by_key_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "reduce", 0, [](const lf_builder& owner, const auto& given) {
    return runtime::reduce_by_key_description{
        .runs = read_runs(owner, given),
        .fold = read_fold(owner, given),
        .out_keys = owner.iterators.required(given.out_keys, "the output of keys"),
        .out_count = owner.iterators.required(given.out_count, "the output of counts")};
  });
}

lf_status lf_run_length_encode_build(lf_builder* builder, const lf_run_length_encode_desc* desc,
                                     lf_plan** out) {
  return build(builder, desc, out, "encoding", 0, [](const lf_builder& owner, const auto& given) {
    return runtime::run_length_description{
        .runs = {.keys = owner.iterators.required(given.in, "the input"),
                 .equal = owner.ops.optional(given.equal, "the equality")},
        .out_keys = owner.iterators.required(given.out, "the output"),
        .out_lengths = owner.iterators.required(given.out_lengths, "the output of lengths"),
        .out_count = owner.iterators.required(given.out_count, "the output of counts")};
  });
}
