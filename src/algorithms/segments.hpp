// What the algorithms over segments have in common.
#pragma once

#include <string>

#include "generate/job_source.hpp"

namespace lanefold::runtime {

declare::members segment_members();

bool has_segments(const job_source& job);

// Checks the segments. Gives the variable of their struct in lanefold/core/segments.hpp.
std::string add_segments(job_source& job);

}  // namespace lanefold::runtime
