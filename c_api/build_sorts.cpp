// The C ABI's sorts.

#include "build.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

template <class Desc>
runtime::sorted_items read_items(const lf_builder& builder, const Desc& desc) {
  const runtime::iterator& in = builder.iterators.required(desc.in, "the input");
  const runtime::iterator& out = builder.iterators.required(desc.out, "the output");
  if (desc.keys == nullptr && desc.out_keys == nullptr) return {.keys = in, .out_keys = &out};
  return {.keys = builder.iterators.required(desc.keys, "the input of keys"),
          .out_keys = &builder.iterators.required(desc.out_keys, "the output of keys"),
          .values = &in,
          .out_values = &out};
}

runtime::merge_sort_description read_merge_sort(const lf_builder& builder, const lf_merge_sort_desc& given) {
  const bool is_segmented = given.segments != nullptr;
  return {
      .items = read_items(builder, given),
      .less = builder.ops.optional(given.less, "the order"),
      .is_segmented = is_segmented,
      .segments = is_segmented ? read_segments(builder, given.segments) : runtime::segments_description{}};
}

runtime::radix_sort_description read_radix_sort(const lf_builder& builder, const lf_radix_sort_desc& given) {
  const bool has_bit_range = (given.flags & LF_SORT_BIT_RANGE) != 0;
  if (!has_bit_range && (given.begin_bit != 0 || given.end_bit != 0))
    runtime::refuse("slots for bits need the flag LF_SORT_BIT_RANGE");
  return {.items = read_items(builder, given),
          .is_descending = (given.flags & LF_SORT_DESCENDING) != 0,
          .has_bit_range = has_bit_range,
          .begin_bit = checked_slot(given.begin_bit),
          .end_bit = checked_slot(given.end_bit)};
}

runtime::algorithm_description read_arg_sort(const lf_builder& builder, const lf_arg_sort_desc& given) {
  const runtime::sorted_items items{.keys = builder.iterators.required(given.in, "the input"),
                                    .out_values = &builder.iterators.required(given.out, "the output")};
  const runtime::op* less = builder.ops.optional(given.less, "the order");
  const auto is_built_in = [&](std::string_view name) {
    return less->built_in != nullptr && less->built_in->name == name;
  };
  const bool is_ascending = less == nullptr || is_built_in("less");
  if (items.keys->item->is_real_number() && (is_ascending || is_built_in("greater"))) {
    return runtime::radix_sort_description{.items = items, .is_descending = !is_ascending};
  }
  return runtime::merge_sort_description{.items = items, .less = less, .segments = {}};
}

}  // namespace

lf_status lf_merge_sort_build(lf_builder* builder, const lf_merge_sort_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "sort", 0, read_merge_sort);
}

lf_status lf_radix_sort_build(lf_builder* builder, const lf_radix_sort_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "sort", LF_SORT_DESCENDING | LF_SORT_BIT_RANGE, read_radix_sort);
}

lf_status lf_arg_sort_build(lf_builder* builder, const lf_arg_sort_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "sort", 0, read_arg_sort);
}
