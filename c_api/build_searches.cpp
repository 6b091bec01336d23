// The C ABI's histogram, binary searches and extrema.

#include "build.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

lf_status build_search(lf_builder* builder, const lf_search_desc* desc, lf_plan** out, bool finds_upper) {
  return build(builder, desc, out, "search", 0, [&](const lf_builder& owner, const auto& given) {
    check_flags(given.reserved, 0, "the search's `reserved` member");
    return runtime::search_description{.sorted = owner.iterators.required(given.sorted, "the sorted input"),
                                       .sorted_count = checked_slot(given.sorted_count),
                                       .input = owner.iterators.required(given.in, "the input"),
                                       .output = owner.iterators.required(given.out, "the output"),
                                       .less = owner.ops.optional(given.less, "the ordering"),
                                       .finds_upper = finds_upper};
  });
}

lf_status build_extremum(lf_builder* builder, const lf_extremum_desc* desc, lf_plan** out,
                         bool finds_largest) {
  return build(builder, desc, out, "extremum", 0, [&](const lf_builder& owner, const auto& given) {
    return runtime::extremum_description{
        .input = owner.iterators.required(given.in, "the input"),
        .output = owner.iterators.required(given.out, "the output"),
        .out_index = owner.iterators.required(given.out_index, "the output of indices"),
        .finds_largest = finds_largest};
  });
}

runtime::histogram_description read_histogram(const lf_builder& builder, const lf_histogram_desc& given) {
  check_flags(given.reserved, 0, "the histogram's `reserved` member");
  if (given.edges != nullptr && given.level == nullptr && (given.lower != 0 || given.upper != 0)) {
    runtime::refuse("a histogram with edges has no use for `lower` and `upper`: leave them zero");
  }
  return {.input = builder.iterators.required(given.in, "the input"),
          .output = builder.iterators.required(given.out, "the output"),
          .bin_count = checked_slot(given.bin_count),
          .edges = builder.iterators.optional(given.edges, "the input of edges"),
          .level = builder.types.optional(given.level, "the type of level"),
          .lower = checked_slot(given.lower),
          .upper = checked_slot(given.upper),
          .includes_upper = (given.flags & LF_HISTOGRAM_INCLUDE_UPPER) != 0};
}

}  // namespace

lf_status lf_histogram_build(lf_builder* builder, const lf_histogram_desc* desc, lf_plan** out) {
  return build(builder, desc, out, "histogram", LF_HISTOGRAM_INCLUDE_UPPER, read_histogram);
}

lf_status lf_lower_bound_build(lf_builder* builder, const lf_search_desc* desc, lf_plan** out) {
  return build_search(builder, desc, out, false);
}

lf_status lf_upper_bound_build(lf_builder* builder, const lf_search_desc* desc, lf_plan** out) {
  return build_search(builder, desc, out, true);
}

lf_status lf_arg_min_build(lf_builder* builder, const lf_extremum_desc* desc, lf_plan** out) {
  return build_extremum(builder, desc, out, false);
}

lf_status lf_arg_max_build(lf_builder* builder, const lf_extremum_desc* desc, lf_plan** out) {
  return build_extremum(builder, desc, out, true);
}
