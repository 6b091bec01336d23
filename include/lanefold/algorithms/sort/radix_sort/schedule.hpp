// The launches of a radix sort.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/scratch.hpp>
#include <lanefold/algorithms/sort/sort_schedule.hpp>

namespace lanefold::detail {

inline uint8 radix_phase_of(const tiling& tiles) {
  const int levels = radix_layout::of(tiles).levels;
  const int steps_done = tiles.step - first_level_step;
  if (tiles.step >= 0 && (levels == 0 || steps_done == 2 * levels)) return tile_phase;
  return steps_done > 0 && steps_done % 2 == 1 ? partition_phase : counting_phase;
}

// The tiles of a schedule are those of its last launch.
inline uint32 radix_blocks(const tiling& tiles) {
  if (tiles.step == clear_header_step) return 1;
  return radix_phase_of(tiles) == tile_phase ? tiles.tile_count : radix_layout::of(tiles).blocks();
}

// With a range of bits, a call's extent is its end and its width its begin.
template <sort_segments Segments, bool HasBitRange = false>
schedule radix_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  if (sizes.count == 0) return {};
  const radix_tile tile{items.bytes, items.value_bytes};
  const int64 longest = Segments == sort_segments::fixed ? smaller(sizes.extent, sizes.count) : sizes.count;
  const bool needs_levels = longest > tile.items();
  const int bits = HasBitRange ? static_cast<int>(sizes.extent - sizes.width) : items.key_bits;
  const int levels = needs_levels ? radix_levels(bits, items.key_bits) : 0;

  schedule launch = cut_into_tiles(sizes.count, digit_values, tile.rows());
  const radix_layout layout{launch.tiles.tile_count, levels};
  layout.store_in(launch.tiles);
  const int64 task_items = tile.tile_of_segments(sizes.count, needs_levels ? 1 : longest);
  launch.tiles.tile_count = checked_tile_count(divide_up(sizes.count, task_items), sizes.count);
  launch.shared_bytes = tile.shared_bytes();
  launch.phase_of_step = radix_phase_of;
  prefetch_for(launch, items.bytes, device);
  if (needs_levels) {
    launch.tiles.step = Segments == sort_segments::none ? seed_step : clear_header_step;
    launch.steps = first_level_step + 2 * layout.levels + 1 - launch.tiles.step;
    launch.blocks_of_step = radix_blocks;
  }
  if (needs_levels || tile.staged_value_bytes() < tile.value_bytes)
    launch.scratch_bytes = sort_scratch_bytes(static_cast<uint64>(layout.size()), sizes.count, items);
  launch.has_plain_scratch = true;
  return launch;
}

template <int KeyBits>
void check_bit_range(const call_sizes& sizes) {
  if (sizes.width < 0 || sizes.width > sizes.extent || sizes.extent > KeyBits) {
    refuse({"the bits from ", sizes.width, " up to ", sizes.extent, " are no range within a key of ", KeyBits,
            " bits"});
  }
}

template <int... KeyBytes>
constexpr auto bit_range_check(int key_bytes, index_list<KeyBytes...>) {
  constexpr void (*checks[])(const call_sizes&) = {check_bit_range<8 * KeyBytes>...};
  return checks[key_bytes];
}

template <sort_segments Segments>
constexpr scheduler radix_scheduler(item_facts items, int key_bits) {
  items.key_bits = key_bits;
  return sort_scheduler<Segments, radix_schedule<Segments>>(items);
}

constexpr scheduler bit_range_scheduler(item_facts items, int key_bits) {
  items.key_bits = key_bits;
  scheduler algorithm = sort_scheduler<sort_segments::none, radix_schedule<sort_segments::none, true>>(items);
  algorithm.check = bit_range_check(key_bits / 8, make_index_list<max_radix_key_bytes + 1>{});
  return algorithm;
}

}  // namespace lanefold::detail
