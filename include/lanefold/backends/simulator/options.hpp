// What a user can choose about a simulated run.
#pragma once

#include <lanefold/algorithms/framework/tuning.hpp>
#include <lanefold/core/config.hpp>

namespace lanefold {

struct simulator_options {
  // Picks the order in which threads take turns. The same seed gives the same order.
  detail::uint64 seed = 0;
  // Tiles of a few hundred items, so that small inputs reach every level of the look-back tree.
  bool tiny_tiles = false;
  // How many blocks run at once, from 1 to max_blocks_in_flight.
  int blocks_in_flight = 4;

  // Every thread in flight has a stack, and a process may hold only so many memory mappings.
  static constexpr int max_blocks_in_flight = 64;
};

namespace detail {

constexpr tuning tuning_for(const simulator_options& options) {
  return options.tiny_tiles ? tiny_tuning : hopper_tuning;
}

}  // namespace detail
}  // namespace lanefold
