// Compares how the sources of a program declare the extern "C" functions that they share. Linkers go by sizes
// at most, so a float would pass for an int.
#pragma once

#include <functional>
#include <string>

#include "compile/program.hpp"

namespace lanefold::runtime {

// Gives the compiler's messages about source that does not compile.
using diagnoser = std::function<std::string(const std::string& source)>;

// Throws `link_failed` if two sources differ in the number of a function's parameters, or in the kind or size
// of a number that it takes or gives. Structs are left to the linker.
void check_signatures(const program& input, const diagnoser& diagnose);

}  // namespace lanefold::runtime
