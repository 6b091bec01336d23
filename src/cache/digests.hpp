// Digests of the library's own source. They are defined in files that cmake/DigestSources.cmake writes.
#pragma once

#include <string_view>

namespace lanefold::runtime {

// Of how a program's text is compiled and stored. With that text and its headers, it decides the code.
std::string_view compiler_digest();

// Of all that decides what a description's code does and how it is launched: kernels, schedules, tuning and
// generators too. The code in a saved plan may run only where this is the same.
std::string_view kernel_digest();

}  // namespace lanefold::runtime
