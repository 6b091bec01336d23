// The frame around a saved plan: a mark, the format version, the contents as a string, and a checksum of
// all that. It is the same in every version, so any release can tell damage from a format that it lacks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lanefold::runtime {

// Raised by any change to the contents that an earlier release could not read.
inline constexpr std::uint32_t saved_format_version = 3;

std::string seal_envelope(std::string_view contents);

// Throws `invalid`, or `unsupported` for a later version.
std::string_view open_envelope(std::string_view bytes);

}  // namespace lanefold::runtime
