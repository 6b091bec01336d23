// A binary as bytes. Only a library with the same kernel digest reads them, so this layout is free to change.
#pragma once

#include <string>
#include <string_view>

#include "compile/program.hpp"

namespace lanefold::runtime {

std::string encode_binary(const binary& code);

// Loads the library of a host or simulator binary, and throws if that fails.
binary decode_binary(std::string_view bytes, backend_kind backend);

}  // namespace lanefold::runtime
