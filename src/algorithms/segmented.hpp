// What the folds over segments by position have in common.
#pragma once

#include <string>
#include <string_view>

#include <lanefold/algorithms/fold/fold_types.hpp>

#include "generate/job_source.hpp"

namespace lanefold::runtime {

// Sets the job's folder and scheduler by its kind of segments.
void choose_segmented_kernel(job_source& job, const detail::fold_types& types, bool reduces);

// An operand with an item for each segment, or for each column of one.
std::string add_per_segment(job_source& job, std::string_view name, operand_role role);

}  // namespace lanefold::runtime
