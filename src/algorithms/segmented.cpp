#include <lanefold/algorithms/fold/columns/schedule.hpp>
#include <lanefold/algorithms/fold/ranges/schedule.hpp>
#include <lanefold/algorithms/fold/segmented/schedule.hpp>

#include "algorithms/fold.hpp"
#include "algorithms/segments.hpp"

namespace lanefold::runtime {
namespace {

void choose_algorithm(job_recipe& recipe, const segments_description& segments, int bytes, bool reduces) {
  if (segments.offsets != nullptr) {
    const bool are_ranges = segments.ends != nullptr;
    recipe.folder = are_ranges ? "ranges" : "segmented";
    recipe.scheduler =
        are_ranges ? detail::range_scheduler(bytes, reduces) : detail::offset_scheduler(bytes, reduces);
    if (are_ranges) recipe.least_resident_blocks = detail::range_resident_blocks(bytes, reduces);
  } else {
    recipe.folder = segments.are_columns ? "columns" : "segmented";
    recipe.scheduler = segments.are_columns ? detail::column_scheduler(bytes, reduces)
                                            : detail::fixed_scheduler(bytes, reduces);
  }
}

}  // namespace

job_recipe write_job(builder& pieces, const segmented_description& segmented) {
  const auto& [fold, segments, reduces, is_exclusive] = segmented;
  const detail::fold_kind kind = reduces ? detail::fold_kind::reduce : scan_kind(fold, is_exclusive);
  const checked_fold checked = check_fold(pieces.types(), fold, nullptr, {segments.offsets, segments.ends});

  job_recipe recipe(pieces, reduces ? "segmented_reduce" : "segmented_scan", checked.rules);
  choose_algorithm(recipe, segments, checked.bytes(), reduces);
  const std::string cuts = add_segments(recipe.body, segments);

  const item_use results = segments.offsets != nullptr ? item_use::extent : item_use::segments_of_length;
  const std::string output = reduces ? recipe.body.add_operand(*fold.output, operand_role::results, results)
                                     : recipe.body.add_operand(*fold.output, operand_role::output);
  recipe.job = add_segmented_job(recipe.body, checked.accumulator, kind, cuts,
                                 add_segment_fold(recipe.body, fold, output));
  return recipe;
}

}  // namespace lanefold::runtime
