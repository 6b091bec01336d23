#include "algorithms/segments.hpp"

#include "describe/fit.hpp"

namespace lanefold::runtime {
namespace {

std::string add_offset_segments(entry_body& body, const segments_description& segments) {
  const bool are_ranges = segments.ends != nullptr;
  const auto add_offsets = [&](const iterator& offsets, const char* subject) {
    check_integers(offsets, subject);
    return body.add_operand(offsets, operand_role::offsets,
                            are_ranges ? item_use::extent : item_use::borders);
  };
  const std::string count = body.add_extent(segments.extent, "the number of segments");
  const std::string begins = add_offsets(*segments.offsets, "the offsets");
  const std::string ends = are_ranges ? add_offsets(*segments.ends, "the segments' ends") : begins;
  if (body.is_checked()) {
    body.add_check("offsets", concatenate("offset_check<", are_ranges ? 0 : 1, ", ", types_of({begins, ends}),
                                          ">{", join({begins, ends, count}), "}"));
  }
  return body.add_variable(are_ranges
                               ? concatenate("lanefold::range_segments(", join({begins, ends, count}), ")")
                               : concatenate("lanefold::offset_segments(", join({begins, count}), ")"));
}

}  // namespace

std::string add_segments(entry_body& body, const segments_description& segments) {
  if (segments.offsets != nullptr) return add_offset_segments(body, segments);
  const std::string length = body.add_extent(segments.extent, "the segments' length");
  if (!segments.are_columns) return body.add_variable(concatenate("lanefold::fixed_segments(", length, ")"));
  const std::string width = body.add_width(segments.width, "the matrices' width");
  return body.add_variable(concatenate("lanefold::column_segments(", length, ", ", width, ")"));
}

}  // namespace lanefold::runtime
