#include "algorithms/segments.hpp"

#include <algorithm>

#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

void check_one_kind(const algorithm_description& given) {
  const int by_position = (given.has("offsets") ? 1 : 0) + (given.has("begins") ? 1 : 0);
  if (by_position + (given.has("length") ? 1 : 0) != 1) {
    refuse("the segments need exactly one of `offsets`, `begins` and `length`");
  }
  if (given.has("segment_count") != (by_position == 1))
    refuse("`segment_count` goes with `offsets` or `begins`");
  if (given.has("width") && given.has("begins")) refuse("`width` goes with `length` or `offsets`");
}

std::string add_offset_segments(job_source& job) {
  entry_body& body = job.body;
  const bool are_ranges = job.given.has("begins");
  const std::string count = job.add("segment_count");
  const std::string begins = job.add(are_ranges ? "begins" : "offsets");
  const std::string ends = are_ranges ? job.add("ends") : begins;
  const std::string width = job.given.has("width") ? ", " + job.add("width") : "";
  if (body.is_checked()) {
    body.add_check("offsets", concatenate("offset_check<", are_ranges ? 0 : 1, ", ", types_of({begins, ends}),
                                          ">{", join({begins, ends, count}), width, "}"));
  }
  if (!width.empty())
    return body.add_variable(concatenate("lanefold::row_segments(", join({begins, count}), width, ")"));
  return body.add_variable(are_ranges
                               ? concatenate("lanefold::range_segments(", join({begins, ends, count}), ")")
                               : concatenate("lanefold::offset_segments(", join({begins, count}), ")"));
}

}  // namespace

declare::members segment_members() {
  using namespace declare;
  const auto positions = [](std::string_view name, item_use uses) {
    return input(name, operand_role::offsets, uses).of(item_domain::integers).of_segments();
  };
  return {positions("offsets", item_use::borders),
          positions("begins", item_use::extent),
          positions("ends", item_use::extent).called("the input of ends").with("begins"),
          slot("segment_count", "the number of segments", schedule_size::extent).of_segments(),
          slot("length", "the segments' length", schedule_size::extent).of_segments(),
          slot("width", "the matrices' width", schedule_size::width).of_segments()};
}

bool has_segments(const job_source& job) {
  return std::ranges::any_of(job.given.values(),
                             [](const auto& given) { return given.first->is_of_segments; });
}

std::string add_segments(job_source& job) {
  check_one_kind(job.given);
  if (!job.given.has("length")) return add_offset_segments(job);
  const std::string length = job.add("length");
  if (!job.given.has("width"))
    return job.body.add_variable(concatenate("lanefold::fixed_segments(", length, ")"));
  return job.body.add_variable(
      concatenate("lanefold::column_segments(", length, ", ", job.add("width"), ")"));
}

}  // namespace lanefold::runtime
