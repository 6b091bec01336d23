// Turns a program into a binary, with whichever compiler its back end needs.
#pragma once

#include <cstdint>
#include <string>

#include "compile/program.hpp"

namespace lanefold::runtime {

// Throws `compile_failed` with the compiler's log, or `unavailable`.
binary compile(const program& input);

std::uint64_t compile_count();

// Tells apart the compilers that the environment can choose. Throws `unavailable` if there is none.
std::string compiler_identity(backend_kind backend);

}  // namespace lanefold::runtime
