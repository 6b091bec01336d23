// Jobs in which each item has a count, and as much work to do: a repeat, and a batched copy. Their work is
// measured in units, which are shared out evenly whatever the counts are.
#pragma once

#include <lanefold/algorithms/framework/counted/job.hpp>
#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/core/fault.hpp>

namespace lanefold::detail {

// Counts and their sums saturate here, far beyond any memory, so that no sum can wrap.
inline constexpr int64 most_units = int64{1} << 61;

LANEFOLD_HOST_DEVICE int64 add_units(int64 a, int64 b) { return smaller(a + b, int64{most_units}); }

// A negative count is taken as zero.
template <class Integer>
LANEFOLD_HOST_DEVICE int64 usable_count(Integer count) {
  return count_within(count, most_units);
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
  static LANEFOLD_HOST_DEVICE int64 units_of(int64 count) { return count; }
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
  static LANEFOLD_HOST_DEVICE int64 units_of(int64 count) {
    return count == 0 ? 0 : (count + 2 * packet_length() - 2) / packet_length();
  }
};

// Left alone, the compiler takes so many registers for a copy of bytes that too few loads are in flight.
inline constexpr int batched_copy_resident_blocks = 4;

template <class... Parts>
inline constexpr int least_resident_blocks<batched_copy_job<Parts...>> = batched_copy_resident_blocks;

// Whether the sum of a repeat's counts is its size. If not, that is reported.
LANEFOLD_HOST_DEVICE bool check_repeat_size(int64 total, int64 size) {
  if (total != size) report({fault_kind::wrong_size, 0, total, size});
  return total == size;
}

// Sums over some items. Within a tile the parts are those items that have units, and between tiles they are
// the chunks that are left to the second launch.
struct unit_sums {
  int64 units;
  int64 parts;

  LANEFOLD_HOST_DEVICE unit_sums operator+(const unit_sums& other) const {
    return {add_units(units, other.units), add_units(parts, other.parts)};
  }
};

// The first launch gives a block to each tile of items, and the second to each further chunk of their units.
enum expansion_step : int { tiles_step, chunks_step };

// The shape of a tile on the GPU. The functions that end in `at` give offsets in shared memory.
struct expansion_tile {
  int count_bytes;
  int unit_bytes;
  int threads;
  int items_per_thread;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int items() const { return threads * items_per_thread; }

  // A chunk has a bit for each unit, and is large enough that staging its tile again costs little.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int words_per_thread() const {
    return clamped(widest_access / unit_bytes, 1, 4);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int words() const { return threads * words_per_thread(); }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int chunk_units() const { return 32 * words(); }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int list_at() const { return items() * count_bytes; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int marks_at() const { return list_at() + 4 * items(); }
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
