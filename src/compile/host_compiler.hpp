// Compiles for the host and the simulator: the system's C++ compiler makes a library, which is loaded.
#pragma once

#include <filesystem>

#include "compile/program.hpp"

namespace lanefold::runtime {

// LANEFOLD_CXX, else c++. Throws `unavailable`.
std::filesystem::path find_host_compiler();

binary compile_for_host(const program& input);

}  // namespace lanefold::runtime
