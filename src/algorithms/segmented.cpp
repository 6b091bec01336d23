#include <lanefold/algorithms/columns/schedule.hpp>
#include <lanefold/algorithms/ranges/schedule.hpp>
#include <lanefold/algorithms/segmented/schedule.hpp>

#include "algorithms/fold.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

// Each of these picks the algorithm for one kind of segments, and gives the variable that holds them.

std::string add_offset_segments(job_recipe& recipe, const segments_description& segments, int bytes,
                                bool reduces) {
  entry_body& body = recipe.body;
  const bool are_ranges = segments.ends != nullptr;
  recipe.folder = are_ranges ? "ranges" : "segmented";
  recipe.scheduler = are_ranges ? detail::range_scheduler(bytes) : detail::offset_scheduler(bytes, reduces);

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

std::string add_regular_segments(job_recipe& recipe, const segments_description& segments, int bytes,
                                 bool reduces) {
  entry_body& body = recipe.body;
  recipe.folder = segments.are_columns ? "columns" : "segmented";
  recipe.scheduler =
      segments.are_columns ? detail::column_scheduler(bytes, reduces) : detail::fixed_scheduler(bytes);

  const std::string length = body.add_extent(segments.extent, "the segments' length");
  if (!segments.are_columns) return body.add_variable(concatenate("lanefold::fixed_segments(", length, ")"));
  const std::string width = body.add_width(segments.width, "the matrices' width");
  return body.add_variable(concatenate("lanefold::column_segments(", length, ", ", width, ")"));
}

}  // namespace

job_recipe write_job(builder& pieces, const segmented_description& segmented) {
  const auto& [fold, segments, reduces, is_exclusive] = segmented;
  const detail::fold_kind kind = reduces ? detail::fold_kind::reduce : scan_kind(fold, is_exclusive);
  const checked_fold checked = check_fold(pieces.types(), fold, nullptr, {segments.offsets, segments.ends});

  job_recipe recipe(pieces, reduces ? "segmented_reduce" : "segmented_scan", checked.rules);
  const bool has_offsets = segments.offsets != nullptr;
  const auto add_segments = has_offsets ? add_offset_segments : add_regular_segments;
  const std::string cuts = add_segments(recipe, segments, checked.bytes(), reduces);

  const item_use results = has_offsets ? item_use::extent : item_use::segments_of_length;
  const std::string output = reduces ? recipe.body.add_operand(*fold.output, operand_role::results, results)
                                     : recipe.body.add_operand(*fold.output, operand_role::output);
  recipe.job = add_segmented_job(recipe.body, checked.accumulator, kind, cuts,
                                 add_segment_fold(recipe.body, fold, output));
  return recipe;
}

}  // namespace lanefold::runtime
