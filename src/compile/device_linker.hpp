// Compiles a GPU program that has linked code, and links it with nvJitLink.
#pragma once

#include "compile/program.hpp"

namespace lanefold::runtime {

binary compile_and_link(const program& input);

}  // namespace lanefold::runtime
