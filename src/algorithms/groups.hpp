// What a scatter-reduce has in common with the histograms that sum.
#pragma once

#include <string>
#include <vector>

#include "generate/job_source.hpp"

namespace lanefold::runtime {

// The accumulator has been chosen. `members` are the variables of the groups, the input, the output, the op
// and the init.
void write_numbered_groups(job_source& job, const type& item, bool is_sum,
                           const std::vector<std::string>& members);

}  // namespace lanefold::runtime
