// How items are dealt to teams. A call's extent is the size of a team.
#pragma once

#include <lanefold/algorithms/map/transform/schedule.hpp>

namespace lanefold::detail {

inline void check_teams(const call_sizes& sizes) {
  const int64 threads = sizes.extent;
  if (threads < warp_lanes || threads > max_block_threads || threads % warp_lanes != 0) {
    refuse({"a team's size must be a multiple of ", warp_lanes, " up to ", max_block_threads, ", not ",
            threads});
  }
  if (sizes.count % threads != 0) refuse({sizes.count, " items do not make whole teams of ", threads});
}

// A GPU starts blocks more slowly than it runs a light op on one round of items. But an op may be heavy, so
// a block gets more rounds only while that leaves many blocks for each multiprocessor.
inline schedule team_map_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  constexpr int most_rounds = 16;
  const int64 least_blocks = int64{64} * device.filling_tiles;
  const auto rounds =
      static_cast<int>(clamped<int64>(sizes.count / sizes.extent / least_blocks, 1, most_rounds));
  schedule launch = cut_into_tiles(sizes.count, static_cast<int>(sizes.extent), rounds);
  launch.has_teams = true;
  if (items.bytes > 0) prefetch_for(launch, items.bytes, device);
  return launch;
}

constexpr scheduler team_map_scheduler(int input_bytes) {
  return {{input_bytes, 1}, team_map_schedule, transform_scratch_bound, check_teams};
}

}  // namespace lanefold::detail
