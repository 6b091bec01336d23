// Compiles against headers as they once were, whatever has become of the files since.
#pragma once

#include "cache/included_files.hpp"
#include "compile/program.hpp"

namespace lanefold::runtime {

// Writes the headers under a temporary folder, and has the program look there instead.
binary compile_with_headers(program input, const header_set& headers);

}  // namespace lanefold::runtime
