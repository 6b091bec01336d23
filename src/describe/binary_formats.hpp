// Just enough of the formats of compiled code to vouch for it: nvJitLink trusts the lengths inside its
// inputs, and crashes or hangs on one that has been cut short.
#pragma once

#include <string_view>
#include <vector>

#include "describe/linked_code.hpp"
#include "describe/target.hpp"

namespace lanefold::runtime {

// Refuses bytes that are truncated or not of their kind. Returns the architectures that they hold code for,
// as virtual ones where that is PTX or LTO-IR: none for source, or where the format does not say.
std::vector<architecture> check_format(code_kind kind, std::string_view name, std::string_view bytes);

}  // namespace lanefold::runtime
