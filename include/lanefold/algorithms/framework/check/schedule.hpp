// The launches of a check. Its threads use a grid-stride loop, so any number of them will do.
#pragma once

#include <lanefold/algorithms/framework/check/finding.hpp>
#include <lanefold/algorithms/framework/schedule.hpp>

namespace lanefold::detail {

inline schedule check_schedule(const call_sizes& sizes, const tuning& device) {
  constexpr int items_per_thread = 16;
  const int64 most_items = int64{8} * device.filling_tiles * device.threads * items_per_thread;
  const auto items = clamped<int64>(larger(sizes.count, sizes.extent), 1, most_items);
  schedule launch = cut_into_tiles(items, device.threads, items_per_thread);
  launch.tiles.item_count = sizes.count;
  launch.tiles.is_check = true;
  launch.tiles.step = reset_step;
  launch.steps = -reset_step;
  launch.scratch_bytes = sizeof(check_memory);
  launch.has_plain_scratch = true;
  return launch;
}

}  // namespace lanefold::detail
