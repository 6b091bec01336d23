// The part of the glue that algorithms over runs of equal keys share.
#pragma once

#include <string>

#include "describe/algorithms.hpp"
#include "generate/entry_body.hpp"

namespace lanefold::runtime {

// Checks the keys and their equality. Gives the variable of a key_runs.
std::string add_runs(entry_body& body, const runs_description& runs, operand_role role = operand_role::keys);

}  // namespace lanefold::runtime
