// Everything that one radix sort reads and writes, the shape of its tiles, and its launches.
#pragma once

#include <lanefold/algorithms/sort/gaps.hpp>
#include <lanefold/algorithms/sort/radix_sort/digits.hpp>
#include <lanefold/algorithms/sort/sort_job.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

template <class Keys, class Values, class Segments>
struct radix_sort_job {
  Keys keys;
  Values values;
  radix_order order;
  Segments segments;
};

// Only a segmented sort has the first launch. Each level counts and then partitions, and after the levels one
// launch sorts the tiles.
enum radix_step : int { clear_header_step, seed_step, first_level_step };

// The steps before the first level go with the counts.
inline constexpr uint8 counting_phase = 0;
inline constexpr uint8 partition_phase = 1;
inline constexpr uint8 tile_phase = 2;
inline constexpr int radix_phases = 3;

// The first level goes by a sample, and so promises nothing. Each other one settles eight bits, or the rest
// of a key's word.
LANEFOLD_HOST_DEVICE constexpr int radix_levels(int sorted_bits, int key_bits) {
  return 1 + divide_up(sorted_bits, digit_bits) + (key_bits > 64 && sorted_bits < key_bits ? 1 : 0);
}

// The shape of a tile on the GPU, where a block has a thread for each digit. The figures were chosen on an
// H200, over 2^28 keys of 32 and 64 bits, alone and with 32-bit values.
struct radix_tile {
  int key_bytes;
  int value_bytes;

  // Larger values fill much of a sector of memory by themselves, so they go straight to their places.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int staged_value_bytes() const {
    return value_bytes <= 16 ? value_bytes : 0;
  }

  // The sort of a tile stages first its keys and then its values, beside a word for each.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int wider_bytes() const {
    return larger(key_bytes, staged_value_bytes());
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int staged_bytes() const {
    return larger(key_bytes + staged_value_bytes(), wider_bytes() + 4);
  }

  // A thread has an odd number of packets of words, which avoids bank conflicts. Every card has room for it.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int rows() const {
    return (smaller(240 / staged_bytes(), 28) - 4) / 8 * 8 + 4;
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int items() const { return rows() * digit_values; }

  // Short neighbours share a tile up to this size. A small sort has small tiles, so that it has many.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int shared_tile_items(int64 count) const {
    return static_cast<int>(clamped<int64>(count / 256, 1024, items()));
  }

  // The items of a tile of whole segments of one length, which is at most that of a tile.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 tile_of_segments(int64 count, int64 length) const {
    return larger<int64>(shared_tile_items(count) / length, 1) * length;
  }

  // Light tiles leave a partition registers for a third block, and follow one another so closely that each
  // has to look back over several.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool is_light() const { return key_bytes + value_bytes <= 4; }

  // Left alone, the compiler leaves room for only one block.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int resident_blocks(int phase) const {
    return phase == partition_phase && !is_light() ? 2 : 3;
  }

  // Small tables come first in shared memory, and then the staged items.
  static constexpr int table_bytes = 3712;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int shared_bytes() const {
    constexpr int for_ranking = 9 << 10;
    return table_bytes + larger(items() * staged_bytes(), items() * wider_bytes() + for_ranking) + 64;
  }
};

template <class Keys, class Values>
inline constexpr radix_tile radix_tile_of{Keys::item_bytes, Values::item_bytes};

template <class Keys, class Values, class Segments, int Phase>
inline constexpr int least_resident_blocks<radix_sort_job<Keys, Values, Segments>, Phase> =
    radix_tile_of<Keys, Values>.resident_blocks(Phase);

template <class Keys, class Values, class Segments>
inline constexpr int kernel_phases<radix_sort_job<Keys, Values, Segments>> = radix_phases;

}  // namespace lanefold::detail
