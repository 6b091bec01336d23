// The launches of a search for repeats on the GPU, and its scratch.
#pragma once

#include <lanefold/algorithms/map/scatter/claims.hpp>
#include <lanefold/collectives/stages.hpp>

namespace lanefold::detail {

// A small call has only the step `alone`, in which one block makes the claims in its shared memory.
enum class scatter_step : int { reset, watch_order, resolve, alone };

LANEFOLD_HOST_DEVICE scatter_step step_of_scatter(const tiling& tiles) {
  return static_cast<scatter_step>(tiles.step);
}

LANEFOLD_HOST_DEVICE bool is_last_scatter_step(const tiling& tiles) {
  return step_of_scatter(tiles) >= scatter_step::resolve;
}

// The slots of a table of claims follow it.
struct alignas(32) scatter_memory {
  stage_counters marking;
  stage_counters claiming;
  bool is_disordered;
  bool has_collision;
  uint8 gap[126];  // The slots start on a cache line, if the scratch does.

  [[nodiscard]] LANEFOLD_HOST_DEVICE uint64* slots() { return reinterpret_cast<uint64*>(this + 1); }
};

// A block's task is this many positions for each thread. The table takes those of `tiles.chunks` tasks at a
// time.
inline constexpr int claims_per_thread = 4;

}  // namespace lanefold::detail
