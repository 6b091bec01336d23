// What every algorithm's schedule takes and gives. A schedule is a pure function, so templates, run-time
// plans and the simulator all cut a job up in the same way.
#pragma once

#include <lanefold/algorithms/framework/call_sizes.hpp>
#include <lanefold/algorithms/framework/tuning.hpp>
#include <lanefold/core/error.hpp>
#include <lanefold/core/integers.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// All that a schedule knows of a job's types.
struct item_facts {
  int bytes;             // The accumulator's size, or in a transform that of one item of all inputs.
  int packet_length;     // The items that a thread moves at once: the job's own `packet_length`.
  int value_bytes = 0;   // The size of the value that a sort moves with each key, or of a scan's staged item.
  int buffer_bytes = 0;  // A sort's scratch for each key and its value, or a skinny scan's staged item.
  int key_bits = 0;      // Those by which a radix sort orders its keys.
};

// One or more launches of a kernel.
struct schedule {
  tiling tiles;  // Without tiles nothing is launched. The back end fills in `records` and `tag`.
  int threads;
  int shared_bytes;
  uint64 scratch_bytes;
  int steps = 1;  // Each launch has the next `tiles.step`.
  // Plain scratch may hold anything, before and after. Otherwise only the look-back uses it, and the back
  // end sees to it that no word has the launch's tag.
  bool has_plain_scratch = false;
  uint32 (*blocks_of_step)(const tiling&) = nullptr;  // It is set if steps differ in `tile_count`.
  uint8 (*phase_of_step)(const tiling&) = nullptr;    // It is set if the job has phases.
  bool has_teams = false;  // Whether the user's code may call collectives, and have shared variables.

  [[nodiscard]] tiling tiles_of_launch(int launch, void* scratch, uint32 tag) const {
    tiling launched = tiles;
    launched.step += launch;
    launched.records = static_cast<uint64*>(scratch);
    launched.tag = tag;
    if (blocks_of_step != nullptr) launched.tile_count = blocks_of_step(launched);
    if (phase_of_step != nullptr) launched.phase = phase_of_step(launched);
    return launched;
  }
};

// An algorithm's pure functions of a call's sizes.
struct scheduler {
  item_facts items;
  schedule (*plan)(const call_sizes&, item_facts, const tuning&);
  uint64 (*scratch_bound)(const call_sizes&, item_facts, const tuning&);  // It covers smaller counts too.
  void (*check)(const call_sizes&) = nullptr;  // Refuses an extent or width that makes no sense.
};

inline void check_sizes(const scheduler& algorithm, const call_sizes& sizes) {
  check_not_negative("the count", sizes.count);
  if (algorithm.check != nullptr) algorithm.check(sizes);
}

inline uint32 checked_tile_count(int64 tile_count, int64 item_count) {
  constexpr int64 max_tiles = 0x7fff'ffff;
  if (tile_count > max_tiles) {
    throw_error(error_code::unsupported,
                {"a count of ", item_count, " needs ", tile_count,
                 " tiles of this type, which is more than the ", max_tiles, " that one launch can cover"});
  }
  return static_cast<uint32>(tile_count);
}

// A launch without shared memory or scratch.
inline schedule cut_into_tiles(int64 count, int threads, int items_per_thread) {
  const int64 warp_tile_items = int64{warp_lanes} * items_per_thread;
  const int warps = threads / warp_lanes;
  const int64 warp_tiles = divide_up(count, warp_tile_items);
  const auto tile_count = divide_up<int64>(warp_tiles, warps);
  schedule launch{};
  launch.threads = threads;
  launch.tiles.item_count = count;
  launch.tiles.tile_count = checked_tile_count(tile_count, count);
  launch.tiles.items_per_thread = items_per_thread;
  launch.tiles.last_tile_warps = static_cast<int>(warp_tiles - (tile_count - 1) * warps);
  return launch;
}

inline void prefetch_for(schedule& launch, int item_bytes, const tuning& device) {
  const int tile_bytes = launch.threads * launch.tiles.items_per_thread * item_bytes;
  launch.tiles.prefetch_tiles = device.prefetch_bytes / tile_bytes;
}

// Scratch starts on a memory sector, so that no two records share one.
inline constexpr uint64 scratch_alignment = 32;

// A caller's scratch may start anywhere, so it needs room to be aligned.
constexpr uint64 with_alignment_slack(uint64 bytes, uint64 alignment = scratch_alignment) {
  return bytes == 0 ? 0 : bytes + alignment - 1;
}

}  // namespace lanefold::detail
