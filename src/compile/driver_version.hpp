// Which compilers' code the NVIDIA driver can load. Asking does not start the driver.
#pragma once

#include <optional>

#include "describe/target.hpp"

namespace lanefold::runtime {

inline constexpr const char* driver_file_name = "libcuda.so.1";

// The newest CUDA that it supports: 1209 for 12.9. None if there is no driver.
std::optional<int> driver_version();

// With no driver, the code is for another machine, and any compiler will do.
bool driver_loads(int compiler_version, const architecture& arch);

}  // namespace lanefold::runtime
