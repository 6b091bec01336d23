// Jobs in which each item has a count, and as much work to do: a repeat, and a batched copy. Their work is
// measured in units, which are shared out evenly whatever the counts are.
#pragma once

#include <lanefold/algorithms/framework/counted/job.hpp>
#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/core/fault.hpp>

namespace lanefold::detail {

// A count saturates here, far beyond any memory, so that the sum of a tile's counts cannot wrap.
inline constexpr int64 largest_count = int64{1} << 48;

// The sums over tiles saturate too.
struct add_units {
  LANEFOLD_HOST_DEVICE int64 operator()(int64 a, int64 b) const { return smaller(a + b, int64{1} << 61); }
};

// A negative count is taken as zero. A narrow one stays narrow, which saves a GPU instructions.
template <class Integer>
LANEFOLD_HOST_DEVICE auto usable_count(Integer count) {
  if constexpr (sizeof(Integer) < sizeof(int64)) {
    return static_cast<uint32>(larger<Integer>(count, 0));
  } else {
    return count_within(count, largest_count);
  }
}

template <class Integer>
LANEFOLD_HOST_DEVICE void check_not_negative_count([[maybe_unused]] Integer count,
                                                   [[maybe_unused]] int64 item) {
  if constexpr (is_signed_integer<Integer>) {
    if (count < 0) report({fault_kind::negative_count, item, static_cast<int64>(count)});
  }
}

// A unit is one result, and the call's count is their number.
template <class In, class Counts, class Out>
struct repeat_job {
  static constexpr int unit_bytes = sizeof(value_of<In>);
  static constexpr bool has_size = true;

  In in;
  Counts counts;
  Out out;
  int64 item_count;

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 items(int64 /*call_count*/) const { return item_count; }

  template <class Count>
  static LANEFOLD_HOST_DEVICE Count units_of(Count count) {
    return count;
  }
};

// Item i of Sources and of Destinations is an iterator to the start of range i. A unit is one of the
// destination's aligned packets.
template <class Sources, class Destinations, class Counts>
struct batched_copy_job {
  using source = value_of<Sources>;
  using destination = value_of<Destinations>;
  static constexpr int unit_bytes = widest_access;
  static constexpr bool has_size = false;

  Sources sources;
  Destinations destinations;
  Counts counts;

  static LANEFOLD_HOST_DEVICE constexpr int packet_length() {
    return smaller(smaller(access::packets<source>().length, access::packets<destination>().length),
                   packet_length_of(sizeof(value_of<source>)));
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 items(int64 call_count) const { return call_count; }

  // So many packets hold the range, however it is aligned.
  template <class Count>
  static LANEFOLD_HOST_DEVICE Count units_of(Count count) {
    return count == 0 ? 0 : static_cast<Count>((uint64{2} * packet_length() - 2 + count) / packet_length());
  }
};

// So many blocks fit a multiprocessor's shared memory, and their waits overlap.
inline constexpr int expansion_resident_blocks = 5;

LANEFOLD_HOST_DEVICE constexpr int repeat_resident_blocks(int item_bytes) {
  return item_bytes <= widest_access ? expansion_resident_blocks : 0;
}

template <class... Parts>
inline constexpr int least_resident_blocks<repeat_job<Parts...>> =
    repeat_resident_blocks(repeat_job<Parts...>::unit_bytes);
template <class... Parts>
inline constexpr int least_resident_blocks<batched_copy_job<Parts...>> = expansion_resident_blocks;

// Whether the sum of a repeat's counts is its size. If not, that is reported.
LANEFOLD_HOST_DEVICE bool check_repeat_size(int64 total, int64 size) {
  if (total != size) report({fault_kind::wrong_size, 0, total, size});
  return total == size;
}

// The first launch gives a block to each tile of items, and the second to each further chunk of their units.
enum expansion_step : int { tiles_step, chunks_step };

// Scratch has the sum of the units before each tile's border, and then a record that is set if any tile has
// more than one chunk.
LANEFOLD_HOST_DEVICE constexpr int64 border_records(int64 tile_count) { return tile_count + 2; }

// A thread reads its counts in an odd number of accesses, which avoids bank conflicts.
LANEFOLD_HOST_DEVICE constexpr int counts_per_thread(int count_bytes) {
  return widest_access / count_bytes * (count_bytes == 1 ? 1 : count_bytes == 2 ? 3 : 5);
}

// The shape of a tile on the GPU. The functions that end in `at` give offsets in shared memory.
struct expansion_tile {
  int count_bytes;
  int unit_bytes;
  bool lists_first_units;
  int threads;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int items() const {
    return threads * counts_per_thread(count_bytes);
  }

  // A chunk has a bit for each unit, and is large enough that staging its tile again costs little.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int words_per_thread() const {
    return unit_bytes <= 4 ? 4 : unit_bytes <= 8 ? 2 : 1;
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int words() const { return threads * words_per_thread(); }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int chunk_units() const { return 32 * words(); }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int indices_at() const { return items() * count_bytes; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int first_units_at() const {
    return indices_at() + 2 * items();
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int marks_at() const {
    return first_units_at() + (lists_first_units ? 2 * items() : 0);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int ranks_at() const { return marks_at() + 4 * words() + 16; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int head_at() const { return ranks_at() + 2 * words(); }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int warp_words_at() const { return head_at() + 16; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int warp_sums_at() const {
    return warp_words_at() + 4 * max_block_warps;
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int level_sums_at() const {
    return warp_sums_at() + 16 * max_block_warps;
  }
};

}  // namespace lanefold::detail
