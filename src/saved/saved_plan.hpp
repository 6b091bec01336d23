// A plan as bytes: its description and headers, which last, and compiled code, which saves a compile for as
// long as the kernels stay the same.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "launch/plan.hpp"

namespace lanefold::runtime {

// Holds the plan's own code, and compiles for each of `more_architectures`.
std::string save_plan(const plan& saved, std::span<const architecture> more_architectures);

// What a plan is constructed from.
struct loaded_plan {
  description described;
  architecture arch;
  shared_binary code;
};

// With no architecture, a CUDA plan is loaded for the current device.
loaded_plan load_plan(std::string_view bytes, const std::optional<architecture>& wanted);

}  // namespace lanefold::runtime
