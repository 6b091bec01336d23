// Which compiler a build would use, found without running or loading it: either takes far longer than the
// rest of a cache hit. Each of these throws `unavailable` if there is none.
#pragma once

#include <string>

#include "compile/program.hpp"

namespace lanefold::runtime {

// Changes with any tool that the program needs, and with the CPU that it would be tuned for.
std::string tool_identity(const program& input);

// The best that some NVRTC can build, and the driver can load, for this compute capability times ten.
architecture architecture_for_device(int device);

// After a compile, when the tools are loaded anyway: puts right what was only remembered of them.
void confirm_tools(const program& input);

}  // namespace lanefold::runtime
