// Item counts at which the back end under test changes what it does. They follow from its schedules.
#pragma once

#include <cstdint>
#include <set>

#include "support/backend.hpp"

namespace lanefold::test {

#if defined(__CUDACC__) || defined(LANEFOLD_TEST_SIMULATOR)

// The size of tile with which a schedule first needs more than one. Tiles grow with the count.
template <class Schedule>
std::int64_t first_tile_items(Schedule schedule_of, int item_bytes) {
  const detail::tuning device = detail::kernel_backend<tested_backend>::device_tuning(backend());
  for (std::int64_t count = 1;; count *= 2) {
    const detail::schedule launch =
        schedule_of(count, {item_bytes, detail::packet_length_of(item_bytes), item_bytes}, device);
    if (launch.tiles.tile_count > 1) return std::int64_t{launch.threads} * launch.tiles.items_per_thread;
  }
}

inline std::int64_t scan_tile(int item_bytes) { return first_tile_items(detail::scan_schedule, item_bytes); }
inline std::int64_t reduce_tile(int item_bytes) {
  return first_tile_items(detail::reduce_schedule, item_bytes);
}

// The same for a kernel that packs its results.
inline std::int64_t packed_tile(const detail::scheduler& algorithm) {
  return first_tile_items(
      [&](std::int64_t count, detail::item_facts, const detail::tuning& device) {
        return algorithm.plan(count, algorithm.items, device);
      },
      algorithm.items.bytes);
}

// More tiles than a node of the look-back tree has children.
inline std::int64_t many_tiles(int item_bytes) { return 33 * scan_tile(item_bytes) + 1; }

// More than a node has grandchildren, with the tiles at their largest.
inline std::int64_t very_many_tiles(int item_bytes) {
  const detail::tuning device = detail::kernel_backend<tested_backend>::device_tuning(backend());
  const detail::item_facts items{item_bytes, detail::packet_length_of(item_bytes), item_bytes};
  const detail::schedule launch = detail::scan_schedule(std::int64_t{1} << 30, items, device);
  return std::int64_t{1025} * launch.threads * launch.tiles.items_per_thread + 1;
}

#else

inline std::int64_t scan_tile(int item_bytes) { return detail::host_block_items(item_bytes); }
inline std::int64_t reduce_tile(int item_bytes) { return detail::small_host_block_items(item_bytes); }

inline std::int64_t packed_tile(const detail::scheduler& algorithm) {
  return reduce_tile(algorithm.items.bytes);
}

// The host's blocks are large, and form a chain instead of a tree.
inline std::int64_t many_tiles(int item_bytes) { return 5 * scan_tile(item_bytes) + 1; }
inline std::int64_t very_many_tiles(int item_bytes) { return 33 * scan_tile(item_bytes) + 1; }

#endif

// Around a packet, a warp and a tile, and over many tiles.
inline std::set<std::int64_t> border_counts(int item_bytes) {
  std::set<std::int64_t> counts{1, 2, 3, 17, 32, 33, many_tiles(item_bytes)};
  for (const std::int64_t tile : {scan_tile(item_bytes), reduce_tile(item_bytes)}) {
    counts.insert({tile - 1, tile, tile + 1});
  }
  return counts;
}

// In the simulator, these reach the third level of the look-back tree.
inline std::int64_t many_packed_tiles(const detail::scheduler& algorithm) {
  return 17 * packed_tile(algorithm) + 1;
}

// Around a lane's items, a warp's round and a tile, and over many tiles.
inline std::set<std::int64_t> packed_counts(const detail::scheduler& algorithm) {
  std::set<std::int64_t> counts{0, 1, many_packed_tiles(algorithm)};
  const std::int64_t lane = algorithm.items.packet_length;
  for (const std::int64_t border : {lane, detail::warp_lanes * lane, packed_tile(algorithm)})
    counts.insert({border - 1, border, border + 1});
  return counts;
}

inline std::set<std::int64_t> deep_border_counts(int item_bytes) {
  std::set<std::int64_t> counts = border_counts(item_bytes);
  counts.insert(very_many_tiles(item_bytes));
  return counts;
}

}  // namespace lanefold::test
