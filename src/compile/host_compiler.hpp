// Compiles for the host and the simulator: the system's C++ compiler makes a library, which is loaded.
#pragma once

#include <filesystem>
#include <string_view>

#include "compile/program.hpp"

namespace lanefold::runtime {

// LANEFOLD_CXX, else c++. Throws `unavailable`.
std::filesystem::path find_host_compiler();

binary compile_for_host(const program& input);

// Loads a binary's `library_image`. Each call gives a new copy, with variables of its own.
shared_library load_host_library(std::string_view image);

}  // namespace lanefold::runtime
