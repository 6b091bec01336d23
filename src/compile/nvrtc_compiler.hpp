// Compiles for the GPU.
#pragma once

#include "compile/program.hpp"

namespace lanefold::runtime {

binary compile_with_nvrtc(const program& input);

// Throws `unsupported` unless this NVRTC can build for `arch`.
void require_supported(const architecture& arch);

// Machine code for a device that this NVRTC knows; for a newer one, the newest PTX.
architecture best_architecture_for(int device_architecture);

}  // namespace lanefold::runtime
