// The C ABI's selects, partitions and uniques.

#include "build.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

template <class Desc>
runtime::select_description read_select(const lf_builder& builder, const Desc& desc) {
  runtime::select_description select{
      .input = builder.iterators.required(desc.in, "the input"),
      .flags = builder.iterators.optional(desc.item_flags, "the input of flags"),
      .predicates = {},
      .outputs = {&builder.iterators.required(desc.out, "the output")},
      .out_counts = builder.iterators.required(desc.out_count, "the output of counts")};
  if (desc.predicate != nullptr) select.predicates = {&builder.ops.required(desc.predicate, "the predicate")};
  return select;
}

}  // namespace

lf_status lf_select_build(lf_builder* builder, const lf_select_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "select", 0, read_select<lf_select_desc>);
}

lf_status lf_partition_build(lf_builder* builder, const lf_partition_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "partition", 0, [](const lf_builder& owner, const auto& given) {
    runtime::select_description partition = read_select(owner, given);
    partition.outputs.push_back(&owner.iterators.required(given.out_rest, "the output of the rest"));
    return partition;
  });
}

lf_status lf_three_way_partition_build(lf_builder* builder, const lf_three_way_partition_desc* desc,
                                       lf_plan** out) {
  return build(builder, desc, out, "partition", 0, [](const lf_builder& owner, const auto& given) {
    return runtime::select_description{
        .input = owner.iterators.required(given.in, "the input"),
        .predicates = {&owner.ops.required(given.is_first, "the first predicate"),
                       &owner.ops.required(given.is_second, "the second predicate")},
        .outputs = {&owner.iterators.required(given.out_first, "the first output"),
                    &owner.iterators.required(given.out_second, "the second output"),
                    &owner.iterators.required(given.out_rest, "the output of the rest")},
        .out_counts = owner.iterators.required(given.out_counts, "the output of counts")};
  });
}

lf_status lf_unique_build(lf_builder* builder, const lf_unique_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "unique", 0, [](const lf_builder& owner, const auto& given) {
    return runtime::unique_description{
        .runs = {.keys = owner.iterators.required(given.in, "the input"),
                 .equal = owner.ops.optional(given.equal, "the equality")},
        .out_keys = owner.iterators.required(given.out, "the output"),
        .out_count = owner.iterators.required(given.out_count, "the output of counts")};
  });
}

lf_status lf_unique_by_key_build(lf_builder* builder, const lf_unique_by_key_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "unique", 0, [](const lf_builder& owner, const auto& given) {
    return runtime::unique_description{
        .runs = {.keys = owner.iterators.required(given.keys, "the input of keys"),
                 .equal = owner.ops.optional(given.equal, "the equality")},
        .out_keys = owner.iterators.required(given.out_keys, "the output of keys"),
        .values = &owner.iterators.required(given.in, "the input"),
        .out_values = &owner.iterators.required(given.out, "the output"),
        .out_count = owner.iterators.required(given.out_count, "the output of counts")};
  });
}
