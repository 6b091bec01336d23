// The part of the glue that selects, partitions and uniques share.
#pragma once

#include <string>
#include <vector>

#include "algorithms/algorithms.hpp"

namespace lanefold::runtime {

// That `output` can take the items of `input`. A refusal names it by its role.
void check_copy(const conversions& rules, const iterator& input, const iterator& output, operand_role role);

// `members` are the variables of the input, the chooser and the counts. `outputs` are bounded.
void add_select_job(job_recipe& recipe, const type& item, bool has_flags, std::vector<std::string> members,
                    const std::vector<std::string>& outputs);

}  // namespace lanefold::runtime
