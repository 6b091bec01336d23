// How a search is cut into tiles. The item_facts give the size of a sorted item, and how many queries a
// thread seeks at once below a staged tree.
#pragma once

#include <lanefold/algorithms/map/search/job.hpp>
#include <lanefold/algorithms/map/transform/schedule.hpp>

namespace lanefold::detail {

// Each thread takes one query, since a search is a chain of loads that only other threads can overlap.
inline schedule plain_search_schedule(const call_sizes& sizes, item_facts, const tuning& device) {
  return cut_into_tiles(sizes.count, device.threads, 1);
}

// Where queries are many, a block takes enough of them to pay for staging the top of the search tree. The
// top's nodes then part the sorted items into 2^fan_out_bits buckets.
inline schedule search_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  constexpr int least_queries_per_node = 2;
  constexpr int most_queries_per_node = 8;
  // Far beyond the L2 cache, so many searches at once evict one another's lines.
  constexpr int64 most_items_per_node = 1024;
  const int64 least_tile = int64{device.threads} * items.packet_length;
  const int most_nodes = device.search_tree_bytes / items.bytes;
  const int64 wanted = sizes.count / device.filling_tiles;
  const bool gains = wanted >= least_tile && most_nodes >= 2 * max_leaf_length && sizes.extent > 0 &&
                     sizes.extent <= most_nodes * most_items_per_node;
  if (!gains) return plain_search_schedule(sizes, items, device);

  int bits = 1;
  const int64 affordable = smaller<int64>(wanted / least_queries_per_node, most_nodes);
  while (int64{2} << bits <= affordable && int64{1} << bits <= sizes.extent) ++bits;
  const int64 tile = clamped(int64{most_queries_per_node} << bits, least_tile, wanted);

  schedule launch =
      cut_into_tiles(sizes.count, device.threads, static_cast<int>(tile / least_tile) * items.packet_length);
  launch.tiles.fan_out_bits = bits;
  launch.shared_bytes = items.bytes << bits;
  return launch;
}

constexpr scheduler search_scheduler(int sorted_bytes, int query_bytes) {
  return {{sorted_bytes, queries_at_once(sorted_bytes, query_bytes)},
          search_schedule,
          transform_scratch_bound,
          check_sorted_count};
}

}  // namespace lanefold::detail
