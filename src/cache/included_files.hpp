// The user's own headers are part of a program: editing one must give a new binary.
#pragma once

#include <optional>
#include <string>

#include "compile/program.hpp"

namespace lanefold::runtime {

// The paths and contents of the headers that the program may reach through its options or by absolute
// path. It ignores #if, so it may name more than the compiler reads. None if a macro names a header,
// which only the compiler can follow.
std::optional<std::string> included_files(const program& input);

}  // namespace lanefold::runtime
