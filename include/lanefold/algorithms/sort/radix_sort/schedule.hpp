// The launches of a radix sort. With a range of bits, a call's extent is its end and its width its begin.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/job.hpp>
#include <lanefold/algorithms/sort/sort_schedule.hpp>

namespace lanefold::detail {

// Before the passes, a few waves of blocks go through everything. No block may count 2^32 keys, or hold 2^31.
inline uint32 radix_blocks(const tiling& tiles) {
  const int64 few = larger<int64>(2048, tiles.item_count >> 30);
  return tiles.step < first_pass_step ? static_cast<uint32>(smaller<int64>(tiles.tile_count, few))
                                      : tiles.tile_count;
}

template <bool HasBitRange>
schedule radix_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  if (sizes.count == 0) return {};
  const radix_passes passes{HasBitRange ? static_cast<int>(sizes.width) : 0,
                            HasBitRange ? static_cast<int>(sizes.extent) : items.key_bits};
  const radix_tile tile{items.bytes, items.value_bytes};
  schedule launch = cut_into_tiles(sizes.count, digit_values, tile.rows());
  launch.shared_bytes = tile.shared_bytes();
  prefetch_for(launch, items.bytes, device);
  launch.steps = first_pass_step + passes.count();
  launch.blocks_of_step = radix_blocks;
  const radix_words words{launch.tiles.tile_count, passes};
  launch.scratch_bytes =
      sort_scratch_bytes(static_cast<uint64>(words.size()) * sizeof(uint64), sizes.count, items);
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

constexpr scheduler radix_scheduler(item_facts items, int key_bits, bool has_bit_range) {
  items.key_bits = key_bits;
  if (!has_bit_range) return {items, radix_schedule<false>, sort_scratch_bound<radix_schedule<false>>};
  return {items, radix_schedule<true>, sort_scratch_bound<radix_schedule<true>>,
          bit_range_check(key_bits / 8, make_index_list<max_radix_key_bytes + 1>{})};
}

}  // namespace lanefold::detail
