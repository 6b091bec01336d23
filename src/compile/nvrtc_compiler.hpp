// Compiles for the GPU.
#pragma once

#include <filesystem>

#include "compile/program.hpp"

namespace lanefold::runtime {

binary compile_with_nvrtc(const program& input);

// The include folder that holds cub/. Throws `unavailable`.
std::filesystem::path find_cub_headers();

enum class unit_form : std::uint8_t { relocatable_ptx, lto_ir };

struct compiled_unit {
  std::string code;
  std::string log;
};

// Compiles one of the sources of a program that will be linked.
compiled_unit compile_unit(const program& input, const std::string& source, unit_form form);

// All the messages about one such source, which is not meant to compile.
std::string diagnose_unit(const program& input, const std::string& source);

// Throws `compile_failed` unless `ptx` has the entry point.
void require_entry(const std::string& ptx, const std::string& log);

// Machine code for a device that NVRTC knows; for a newer one, the newest PTX.
architecture best_architecture_for(int device_architecture, const std::vector<int>& known);

}  // namespace lanefold::runtime
