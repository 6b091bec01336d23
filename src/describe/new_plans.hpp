// What is refused when a plan is built, but not when it is loaded, since a saved plan must keep opening.
#pragma once

#include "describe/algorithm.hpp"

namespace lanefold::runtime {

void check_new_plan(const algorithm_description& algorithm);

}  // namespace lanefold::runtime
