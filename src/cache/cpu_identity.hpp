#pragma once

#include <string>

namespace lanefold::runtime {

// Equal on two machines only if code tuned for the CPU of one runs on the other.
const std::string& cpu_identity();

}  // namespace lanefold::runtime
