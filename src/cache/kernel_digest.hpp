#pragma once

#include <string_view>

namespace lanefold::runtime {

// A digest of all our source that decides what compiled code does and how it is launched: kernels,
// schedules, tuning, generators and compiler options. Stored code may run only where this is the same.
// Defined in a file that cmake/DigestSources.cmake writes.
std::string_view kernel_digest();

}  // namespace lanefold::runtime
