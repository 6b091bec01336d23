#pragma once

#include <cstdint>
#include <string_view>

namespace lanefold::runtime {

// CRC-64/XZ. Saved plans hold it, so it can never change. It finds damage; it does not stop a forger.
std::uint64_t checksum(std::string_view bytes);

}  // namespace lanefold::runtime
