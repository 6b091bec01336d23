// Compiles a GPU program that has linked code, and links it with nvJitLink.
#pragma once

#include "compile/program.hpp"

namespace lanefold::runtime {

// Whether such code is optimised together with the kernel. Otherwise the kernel calls it as it is.
inline bool can_inline(code_kind kind, debug_level debug) {
  return debug != debug_level::full && (kind == code_kind::source || kind == code_kind::lto_ir);
}

binary compile_and_link(const program& input);

}  // namespace lanefold::runtime
