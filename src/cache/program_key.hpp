// What tells one compile from another.
#pragma once

#include <string>

#include "cache/included_files.hpp"
#include "compile/program.hpp"

namespace lanefold::runtime {

// The whole of what the compiler sees, not a hash of it: two programs can never be confused.
// Throws `unavailable` if there is no compiler.
std::string key_of(const program& input, const header_set& headers);

// Not if the compiler reads files that we do not. The key then must not outlive the process.
bool key_covers_all_inputs(const program& input, const header_set& headers);

}  // namespace lanefold::runtime
