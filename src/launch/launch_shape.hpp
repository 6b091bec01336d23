// The grid and block of a custom kernel's launch.
#pragma once

#include <array>
#include <cstdint>

namespace lanefold::runtime {

struct launch_shape {
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  unsigned shared_bytes = 0;

  // Neither can wrap once the shape has been checked.
  [[nodiscard]] std::uint64_t blocks() const { return std::uint64_t{grid[0]} * grid[1] * grid[2]; }
  [[nodiscard]] unsigned threads() const { return block[0] * block[1] * block[2]; }
};

// These two refuse what no CUDA device can run.
void check_block(const launch_shape& shape);
void check_grid(const launch_shape& shape);

}  // namespace lanefold::runtime
