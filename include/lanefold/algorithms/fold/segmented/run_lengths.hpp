// A run's length is a sum of ones by key.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

// A kernel knows this sum by its type. It reads no ones, and subtracts the positions of the runs' heads.
struct add_ones {
  LANEFOLD_HOST_DEVICE int64 operator()(int64 a, int64 b) const { return a + b; }
};

using head_position = uint16;

}  // namespace lanefold::detail
