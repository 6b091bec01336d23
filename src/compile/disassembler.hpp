#pragma once

#include <string>
#include <string_view>

namespace lanefold::runtime {

// The SASS of a cubin, from nvdisasm. Throws `unavailable` without it.
std::string disassemble(std::string_view cubin);

}  // namespace lanefold::runtime
