#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lanefold::runtime {

// LANEFOLD_NVDISASM, else the one in PATH or in a toolkit. Throws `unavailable`.
std::filesystem::path find_nvdisasm();

// The SASS of a cubin, from nvdisasm. Throws `unavailable` without it.
std::string disassemble(std::string_view cubin);

}  // namespace lanefold::runtime
