#include "launch/launch_shape.hpp"

#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

constexpr unsigned max_threads = 1024;
constexpr std::array<unsigned, 3> max_block{max_threads, max_threads, 64};
constexpr std::array<unsigned, 3> max_grid{0x7FFF'FFFF, 65535, 65535};

void check_axes(const char* name, const std::array<unsigned, 3>& given, const std::array<unsigned, 3>& most) {
  for (std::size_t axis = 0; axis < given.size(); ++axis) {
    if (given[axis] <= most[axis]) continue;
    refuse("the launch's ", name, " is ", given[axis], " in ", "xyz"[axis], ", above the limit of ",
           most[axis]);
  }
}

}  // namespace

void check_block(const launch_shape& shape) {
  check_axes("block", shape.block, max_block);
  if (shape.threads() == 0 || shape.threads() > max_threads) {
    refuse("the launch's block has ", shape.threads(), " threads, but must have from 1 to ", max_threads);
  }
}

void check_grid(const launch_shape& shape) { check_axes("grid", shape.grid, max_grid); }

}  // namespace lanefold::runtime
