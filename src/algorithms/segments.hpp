// The part of the glue that algorithms over segments share.
#pragma once

#include <string>

#include "describe/algorithms.hpp"
#include "generate/entry_body.hpp"

namespace lanefold::runtime {

// Checks the segments. Gives the variable of their struct in lanefold/core/segments.hpp.
std::string add_segments(entry_body& body, const segments_description& segments);

}  // namespace lanefold::runtime
