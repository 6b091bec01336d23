// The launches of a search for repeats on the GPU, and its scratch.
#pragma once

#include <lanefold/algorithms/map/scatter/claims.hpp>
#include <lanefold/collectives/stages.hpp>

namespace lanefold::detail {

enum class scatter_step : int { reset, watch_order, resolve };

// The slots of a table of claims follow it.
struct alignas(32) scatter_memory {
  stage_counters marking;
  stage_counters claiming;
  bool is_disordered;
  bool has_collision;

  [[nodiscard]] LANEFOLD_HOST_DEVICE uint64* slots() { return reinterpret_cast<uint64*>(this + 1); }
};

// A block's task is this many positions for each thread. The table takes those of `tiles.chunks` tasks at a
// time.
inline constexpr int claims_per_thread = 4;

}  // namespace lanefold::detail
