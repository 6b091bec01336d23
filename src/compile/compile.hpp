// Turns a program into a binary, with whichever compiler its back end needs.
#pragma once

#include <cstdint>

#include "compile/program.hpp"

namespace lanefold::runtime {

// Throws `compile_failed` with the compiler's log, or `unavailable`.
binary compile(const program& input);

std::uint64_t compile_count();

// Throws `unavailable` if there is none.
void require_compiler(backend_kind backend);

}  // namespace lanefold::runtime
