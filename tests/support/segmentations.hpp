// Ways to cut items into segments, and the serial loops that say what each segment should give.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/buffer.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {

using offset_list = std::vector<std::int64_t>;

// The indices of each segment's items.
using segment_list = std::vector<std::vector<std::int64_t>>;

inline std::vector<std::int64_t> indices_between(std::int64_t first, std::int64_t end,
                                                 std::int64_t step = 1) {
  std::vector<std::int64_t> indices;
  for (std::int64_t index = first; index < end; index += step) indices.push_back(index);
  return indices;
}

inline segment_list segments_between(const offset_list& offsets) {
  segment_list segments;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
    segments.push_back(indices_between(offsets[s], offsets[s + 1]));
  return segments;
}

// Segments of length_of(0), length_of(1), ... items, the last of them cut to end at `count`.
template <class Length>
offset_list offsets_up_to(std::int64_t count, Length length_of) {
  offset_list offsets{0};
  for (std::uint64_t segment = 0; offsets.back() < count; ++segment) {
    offsets.push_back(std::min(offsets.back() + static_cast<std::int64_t>(length_of(segment)), count));
  }
  return offsets;
}

inline offset_list even_offsets(std::int64_t count, std::int64_t length) {
  return offsets_up_to(count, [=](std::uint64_t) { return length; });
}

#if defined(__CUDACC__) || defined(LANEFOLD_TEST_SIMULATOR)
inline std::int64_t segmented_tile(int item_bytes) {
  return first_tile_items(detail::segmented_schedule, item_bytes);
}
#else
inline std::int64_t segmented_tile(int item_bytes) { return scan_tile(item_bytes); }
#endif

struct segmentation {
  std::string name;
  offset_list offsets;
  std::int64_t count;
};

// Each has a shape that some part of the kernels treats apart.
inline std::vector<segmentation> hard_segmentations(std::int64_t tile, std::int64_t many) {
  const auto bits = [](std::uint64_t segment) { return scramble(scramble(run_seed()) + segment); };
  const auto power_law = [&](std::uint64_t segment) {
    return bits(segment) % (2 * tile) >> bits(~segment) % 12;
  };

  offset_list clustered(2000, 3);
  clustered.insert(clustered.end(), 20 * tile, tile + 1);
  clustered.insert(clustered.end(), 700, 2 * tile);
  return {
      {"no segments", {0}, 5},
      {"no items", offset_list(3000, 0), 0},
      {"one item", {0, 1}, 1},
      {"one segment", {0, many}, many},
      {"single items", even_offsets(2 * tile + 1, 1), 2 * tile + 1},
      {"whole tiles", even_offsets(3 * tile, tile), 3 * tile},
      {"a tile less one", even_offsets(3 * tile, tile - 1), 3 * tile},
      {"a tile and one", even_offsets(3 * tile, tile + 1), 3 * tile},
      {"even only on average",
       offsets_up_to(3 * tile, [](std::uint64_t s) { return s % 4 == 1   ? 0
                                                            : s % 4 == 2 ? 32
                                                                         : 16; }),
       3 * tile},
      {"short or empty", offsets_up_to(3 * tile + 5, [&](std::uint64_t s) { return bits(s) % 5; }),
       3 * tile + 5},
      {"power law", offsets_up_to(many, power_law), many},
      {"mostly empty", offsets_up_to(300, [&](std::uint64_t s) { return bits(s) % 90 == 0 ? 2 : 0; }), 300},
      {"clusters of empty ones", clustered, 2 * tile},
      {"items left out", {tile + 3, tile + 3, 2 * tile, 2 * tile + 7, 2 * tile + 7}, 5 * tile},
  };
}

inline std::vector<segmentation> hard_segmentations(int item_bytes) {
  return hard_segmentations(segmented_tile(item_bytes), many_tiles(item_bytes));
}

// For a kernel that packs a result for each run.
inline std::vector<segmentation> hard_runs(const detail::scheduler& algorithm) {
  const std::int64_t tile = packed_tile(algorithm);
  const std::int64_t round = std::int64_t{detail::warp_lanes} * algorithm.items.packet_length;
  std::vector<segmentation> shapes = hard_segmentations(tile, many_packed_tiles(algorithm));
  shapes.push_back({"whole rounds", even_offsets(2 * tile, round), 2 * tile});
  shapes.push_back({"two rounds and one", even_offsets(2 * tile + 5, 2 * round + 1), 2 * tile + 5});
  return shapes;
}

// What memory holds before a test writes it.
template <class T>
T unwritten_item() {
  return buffer<T>::unwritten(1).read().front();
}

template <class T>
struct segment_results {
  std::vector<T> inclusive;
  std::vector<T> exclusive;
  std::vector<T> folds;
};

// `init` may be null. Results that no call should write are as in an unwritten buffer.
template <class T, class Op>
segment_results<T> serial_segments(const std::vector<T>& items, const segment_list& segments, Op op,
                                   const T* init) {
  const T untouched = unwritten_item<T>();
  segment_results<T> results{std::vector(items.size(), untouched), std::vector(items.size(), untouched), {}};
  for (const std::vector<std::int64_t>& segment : segments) {
    T sum = init != nullptr ? *init : untouched;
    for (const std::int64_t index : segment) {
      const auto at = static_cast<std::size_t>(index);
      results.exclusive[at] = sum;
      sum = init != nullptr || index != segment.front() ? static_cast<T>(op(sum, items[at])) : items[at];
      results.inclusive[at] = sum;
    }
    results.folds.push_back(sum);
  }
  return results;
}

}  // namespace lanefold::test
