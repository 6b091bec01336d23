// The checks for overlap that depend on what a call's slots hold.
#pragma once

#include <cstdint>
#include <span>

#include "launch/bound_call.hpp"

namespace lanefold::runtime {

// A hash that is equal for iterators that are made alike of the same memory and values, in whichever slots.
std::uint64_t fingerprint_of(const extent& node, const call& given);

// Among the buffers, the scratch and what the states of ops point to.
bordered_memory check_overlap(const call_contract& expected, const call& given,
                              std::span<const detail::buffer_use> buffers);

}  // namespace lanefold::runtime
