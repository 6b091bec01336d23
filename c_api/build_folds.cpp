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
