// Everything that one radix sort reads and writes, and the shape of its tiles.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/digits.hpp>
#include <lanefold/algorithms/sort/sort_job.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

template <class Keys, class Values>
struct radix_sort_job {
  Keys keys;
  Values values;
  radix_passes passes;
};

// The launches. Each from `first_pass_step` on sorts by one digit.
enum radix_step : int { clear_counts_step, count_digits_step, first_pass_step };

// The shape of a tile on the GPU, where a block has a thread for each digit. A tile's records must stay under
// a tenth of its items. The figures were chosen on an H200, over 2^28 keys of 32 and 64 bits, alone and with
// 32-bit values.
struct radix_tile {
  int key_bytes;
  int value_bytes;

  // Larger values fill whole sectors of memory by themselves, so they go straight to their places.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int staged_value_bytes() const {
    return value_bytes < 32 ? value_bytes : 0;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int rows() const {
    // One-byte keys have digits of four bits, and so few records.
    const int for_records = key_bytes == 2 || key_bytes == 3 ? divide_up(84, key_bytes + value_bytes) : 0;
    const int for_registers = key_bytes < 8 && value_bytes > 0 ? 28 : 24;
    const int for_shared_memory = 240 / (key_bytes + staged_value_bytes());
    return smaller(larger(for_registers, for_records), for_shared_memory);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int items() const { return rows() * digit_values; }

  // Tiles that are not light wait for memory. On an H100 they lose by prefetching, and by storing several
  // rows at once.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool is_light() const {
    return value_bytes == 0 && (key_bytes == 1 || key_bytes == 4);
  }

  // This many blocks leave the rows in registers. Left alone, the compiler leaves room for only one block.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int resident_blocks() const { return is_light() ? 3 : 2; }

  // Light tiles follow one another so closely that each has to look back over several.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int records_in_flight() const { return is_light() ? 4 : 1; }

  // This memory serves the ranking, and then holds the keys and the values.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int staging_bytes() const {
    const int for_ranking = larger(10 << 10, 2 * items() + (2 << 10));
    return larger(for_ranking, items() * (key_bytes + staged_value_bytes()));
  }

  // After the staging memory come the places of each digit's keys, and a few words.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int shared_bytes() const {
    return staging_bytes() + (digit_values + 16) * 8;
  }
};

template <class Keys, class Values>
inline constexpr int least_resident_blocks<radix_sort_job<Keys, Values>> =
    radix_tile{Keys::item_bytes, Values::item_bytes}.resident_blocks();

// The 64-bit words at the start of the scratch: each pass's count of each digit, and then each tile's
// records.
struct radix_words {
  int64 tile_count;
  radix_passes passes;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 records_of(int64 tile) const {
    return int64{passes.count()} * digit_values + (tile << passes.digit_bits());
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 size() const { return records_of(tile_count); }
};

}  // namespace lanefold::detail
