// A binary search whose first steps are in shared memory. Without that, each of them costs a warp as many
// accesses to the cache as it has lanes.
#pragma once

#include <lanefold/algorithms/map/search/job.hpp>
#include <lanefold/collectives/staging.hpp>

namespace lanefold::detail {

// The sorted items are cut into 2^levels buckets, and the last item of each is staged in Eytzinger order: the
// root is node 1, and the children of node i are 2i and 2i + 1. Past the end, the last item stands in.
template <class Finder>
class search_tree {
  using sorted_type = decltype(Finder::sorted);
  using item = value_of<sorted_type>;
  // A search ends in a leaf, whose items fill a memory sector and come in one round trip.
  static constexpr int sector_bytes = 32;
  static constexpr int leaf_length = is_pointer<sorted_type> && lowest_bit(sizeof(item)) == sizeof(item)
                                         ? clamped<int>(sector_bytes / sizeof(item), 1, max_leaf_length)
                                         : 1;
  using leaf = packet<item, leaf_length>;

 public:
  // There is at least one sorted item. Every thread must call it.
  LANEFOLD_DEVICE search_tree(const Finder& finder, int levels)
      : finder_(finder), nodes_(shared_memory()), levels_(levels) {
    const int64 least_length = ((finder.sorted_count - 1) >> levels) + 1;
    bucket_length_ = holds_all() ? 1 : round_up<int64>(least_length, leaf_length);
    stage_nodes();
  }

  // The searches take each step together, so that their loads overlap.
  template <class Query, int Count>
  [[nodiscard]] LANEFOLD_DEVICE packet<int64, Count> find(const packet<Query, Count>& queries) const {
    packet<int64, Count> firsts = find_buckets(queries);
    if (holds_all())
      return make_packet<int64, Count>([&](int at) { return smaller(firsts[at], finder_.sorted_count); });

    LANEFOLD_KEEP_ROLLED
    for (int64 leaves = bucket_length_ / leaf_length; leaves > 1; leaves -= leaves / 2) {
      const int64 step = leaves / 2 * leaf_length;
      const auto probes = make_packet<item, Count>([&](int at) { return item_before(firsts[at] + step); });
      LANEFOLD_UNROLL
      for (int at = 0; at < Count; ++at) firsts[at] += finder_.precedes(probes[at], queries[at]) ? step : 0;
    }

    // A leaf that would pass the end takes in earlier items instead, all of which precede the bound.
    const auto leaves = make_packet<leaf, Count>([&](int at) {
      firsts[at] = smaller(firsts[at], finder_.sorted_count - leaf_length);
      return access::load(finder_.sorted, packet_rows<leaf_length, 1>{firsts[at], {0}, false})[0];
    });
    return make_packet<int64, Count>(
        [&](int at) { return firsts[at] + find_in_leaf(leaves[at], queries[at]); });
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE bool holds_all() const { return finder_.sorted_count < int64{1} << levels_; }

  [[nodiscard]] LANEFOLD_DEVICE item item_before(int64 end) const {
    return access::load_item(finder_.sorted, smaller(end, finder_.sorted_count) - 1);
  }

  LANEFOLD_DEVICE void stage_nodes() const {
    constexpr int rows = sizeof(item) <= 8 ? 4 : 1;
    const int buckets = 1 << levels_;
    LANEFOLD_KEEP_ROLLED
    for (int start = thread_index() + 1; start < buckets; start += rows * block_threads()) {
      const auto items = make_packet<item, rows>([&](int row) {
        return item_before(smaller(start + row * block_threads(), buckets) * bucket_length_);
      });
      LANEFOLD_UNROLL
      for (int row = 0; row < rows; ++row) {
        // A border's height in the tree is the number of zeros that its own number ends in.
        const int border = start + row * block_threads();
        if (border < buckets) nodes_.set((buckets + border) >> count_bits(border ^ (border - 1)), items[row]);
      }
    }
    sync_block();
  }

  // Gives the first item of each query's bucket.
  template <class Query, int Count>
  [[nodiscard]] LANEFOLD_DEVICE packet<int64, Count> find_buckets(const packet<Query, Count>& queries) const {
    auto nodes = make_packet<int, Count>([](int) { return 1; });
    LANEFOLD_KEEP_ROLLED
    for (int level = 0; level < levels_; ++level) {
      LANEFOLD_UNROLL
      for (int at = 0; at < Count; ++at)
        nodes[at] = 2 * nodes[at] + (finder_.precedes(nodes_.get(nodes[at]), queries[at]) ? 1 : 0);
    }
    return make_packet<int64, Count>([&](int at) { return (nodes[at] - (1 << levels_)) * bucket_length_; });
  }

  template <class Query>
  [[nodiscard]] LANEFOLD_DEVICE int find_in_leaf(leaf items, const Query& query) const {
    int passed = 0;
    LANEFOLD_UNROLL
    for (int half = leaf_length / 2; half > 0; half /= 2) {
      const bool is_in_upper_half = finder_.precedes(items[half - 1], query);
      passed += is_in_upper_half ? half : 0;
      LANEFOLD_UNROLL
      for (int at = 0; at < half; ++at) {
        const item lower = items[at];
        const item upper = items[half + at];
        items[at] = is_in_upper_half ? upper : lower;
      }
    }
    return passed + (finder_.precedes(items[0], query) ? 1 : 0);
  }

  const Finder& finder_;
  staged_items<item> nodes_;
  int levels_;
  int64 bucket_length_;
};

}  // namespace lanefold::detail
