// A bucket sort of a block's candidates by their scores, which takes a fifth of a merge sort's instructions.
// The buckets divide the range of the scores evenly, and within one an item counts the better ones.
#pragma once

#include <lanefold/algorithms/sort/top_k/merging.hpp>
#include <lanefold/collectives/fold.hpp>

namespace lanefold::detail {

// Maps candidates to buckets, in order. Where all scores are equal, the offsets take their place.
template <class Ranking>
class bucket_map {
  using entry = typename Ranking::entry;
  using number = typename Ranking::number;
  using word = typename Ranking::word;

 public:
  struct extent {
    number lowest;
    number highest;
    uint32 last_offset;

    static LANEFOLD_DEVICE extent of(const entry& item) {
      return {from_raw<number>(item.score), from_raw<number>(item.score), item.offset};
    }

    [[nodiscard]] LANEFOLD_DEVICE extent with(const extent& other) const {
      return {smaller(lowest, other.lowest), larger(highest, other.highest),
              larger(last_offset, other.last_offset)};
    }
  };

  LANEFOLD_DEVICE bucket_map(const extent& all, int buckets)
      : lowest_(static_cast<word>(all.lowest)), is_by_offset_(all.lowest == all.highest) {
    const word span = is_by_offset_ ? all.last_offset : static_cast<word>(all.highest) - lowest_;
    stretch_ = 8 * static_cast<int>(sizeof(word)) - bit_width(uint64{span} | 1);
    // This rounds down, so that even the worst candidate has a bucket.
    scale_ = (static_cast<uint32>(buckets) << 16) / ((high_word(span << stretch_) >> 16) + 1);
  }

  LANEFOLD_DEVICE int operator()(const entry& item) const {
    const word distance = is_by_offset_ ? item.offset : from_raw<word>(item.score) - lowest_;
    return static_cast<int>(uint64{high_word(distance << stretch_)} * scale_ >> 32);
  }

 private:
  static LANEFOLD_DEVICE uint32 high_word(word bits) {
    return static_cast<uint32>(bits >> (8 * sizeof(word) - 32));
  }

  word lowest_;
  bool is_by_offset_;
  int stretch_;
  uint32 scale_;
};

template <class Ranking>
class bucket_sorter {
  using entry = typename Ranking::entry;
  using extent = typename bucket_map<Ranking>::extent;

  // Counting among more than this costs more than merging.
  static constexpr int most_in_bucket = 128;

 public:
  LANEFOLD_DEVICE bucket_sorter(candidates<Ranking>& items, int count, int wanted)
      : items_(items), count_(count), wanted_(wanted) {
    while (buckets_ < count && 4 * buckets_ <= items.capacity()) buckets_ *= 2;
  }

  // Puts the wanted ones first, in order. It changes nothing and fails if one of their buckets is crowded, or
  // if they leave no room for the counters. Every thread must call it.
  [[nodiscard]] LANEFOLD_DEVICE bool sort() const {
    if (count_ <= 2 * warp_lanes) {
      pad_for_ranking(items_.front(), count_, thread_index());
      sync_block();
      place_by_rank(count_, [&](const entry& item) {
        return rank_among(items_.ranks(), items_.front(), 0, count_, item);
      });
      return true;
    }
    const int most_needed = wanted_ + most_in_bucket + compared_at_once;
    if (most_needed > counters_place() - notes_room || 2 * buckets_ > items_.capacity()) return false;

    uint32* const counters = reinterpret_cast<uint32*>(items_.back_bytes(counters_place()));
    LANEFOLD_KEEP_ROLLED
    for (int bucket = thread_index(); bucket < buckets_; bucket += block_threads()) counters[bucket] = 0;
    const bucket_map<Ranking> bucket_of(find_extent(), buckets_);
    for_each_candidate([&](const entry& item) { atomic_add(counters + bucket_of(item), 1U); });
    sync_block();
    const int needed = find_starts(counters);
    if (needed == 0) return false;

    // Afterwards each counter has its bucket's end.
    pad_for_ranking(items_.back(), needed, thread_index());
    for_each_candidate([&](const entry& item) {
      const auto place = static_cast<int>(atomic_add(counters + bucket_of(item), 1U));
      if (place < needed) items_.back().set(place, item);
    });
    items_.swap_buffers();
    place_by_rank(needed, [&](const entry& item) {
      const int bucket = bucket_of(item);
      const auto first = static_cast<int>(bucket == 0 ? 0 : counters[bucket - 1]);
      return rank_among(items_.ranks(), items_.front(), first, static_cast<int>(counters[bucket]), item);
    });
    return true;
  }

 private:
  // The back buffer ends in the counters. Before them are a few notes, and before those the needed buckets.
  struct notes {
    uint32 warp_totals[max_block_warps];
    int needed;
    int is_crowded;
  };
  static constexpr int notes_room = 8;

  [[nodiscard]] LANEFOLD_DEVICE int counters_place() const { return items_.capacity() / 4 * 3; }

  template <class Visitor>
  LANEFOLD_DEVICE void for_each_candidate(const Visitor& visit) const {
    LANEFOLD_KEEP_ROLLED
    for (int place = thread_index(); place < count_; place += block_threads())
      visit(items_.front().get(place));
  }

  [[nodiscard]] static LANEFOLD_DEVICE extent across_lanes(extent mine, int lanes) {
    LANEFOLD_UNROLL
    for (int distance = 1; distance < lanes; distance *= 2) mine = mine.with(butterfly(mine, distance));
    return mine;
  }

  [[nodiscard]] LANEFOLD_DEVICE extent find_extent() const {
    extent mine = extent::of(items_.front().get(0));
    for_each_candidate([&](const entry& item) { mine = mine.with(extent::of(item)); });
    mine = across_lanes(mine, warp_lanes);
    const staged_items<extent> of_warps(items_.back_bytes(0));
    if (lane_index() == 0) of_warps.set(warp_index(), mine);
    sync_block();
    return across_lanes(of_warps.get(lane_index() & (block_warps() - 1)), max_block_warps);
  }

  // Turns the buckets' sizes into their starts. Gives the end of the one that has the last wanted rank, or
  // zero if it or an earlier one is crowded.
  [[nodiscard]] LANEFOLD_DEVICE int find_starts(uint32* counters) const {
    auto* const shared = reinterpret_cast<notes*>(items_.back_bytes(counters_place() - notes_room));
    const int each = buckets_ >> exponent_of(block_threads());
    uint32* const mine = counters + thread_index() * each;
    uint32 total = 0;
    LANEFOLD_KEEP_ROLLED
    for (int bucket = 0; bucket < each; ++bucket) total += mine[bucket];
    const uint32 in_warp = warp_scan<true>(total, warp_lanes, plus{});
    if (lane_index() == warp_lanes - 1) shared->warp_totals[warp_index()] = in_warp;
    if (thread_index() == 0) shared->is_crowded = 0;
    sync_block();

    auto start = static_cast<int>(in_warp - total);
    LANEFOLD_UNROLL
    for (int warp = 0; warp < max_block_warps - 1; ++warp) {
      if (warp < warp_index()) start += static_cast<int>(shared->warp_totals[warp]);
    }
    LANEFOLD_KEEP_ROLLED
    for (int bucket = 0; bucket < each; ++bucket) {
      const auto size = static_cast<int>(mine[bucket]);
      if (start < wanted_ && size > most_in_bucket) shared->is_crowded = 1;
      if (start < wanted_ && start + size >= wanted_) shared->needed = start + size;
      mine[bucket] = static_cast<uint32>(start);
      start += size;
    }
    sync_block();
    return shared->is_crowded != 0 ? 0 : shared->needed;
  }

  template <class RankOf>
  LANEFOLD_DEVICE void place_by_rank(int count, const RankOf& rank_of) const {
    LANEFOLD_KEEP_ROLLED
    for (int place = thread_index(); place < count; place += block_threads()) {
      const entry item = items_.front().get(place);
      items_.back().set(rank_of(item), item);
    }
    items_.swap_buffers();
  }

  candidates<Ranking>& items_;
  int count_;
  int wanted_;
  int buckets_ = block_threads();
};

// Puts the best `wanted` of `count` different candidates first, in order. Every thread must call it, after a
// barrier.
template <class Ranking>
LANEFOLD_DEVICE void sort_candidates(candidates<Ranking>& items, int count, int wanted) {
  if constexpr (Ranking::is_cheap) {
    if (bucket_sorter<Ranking>(items, count, wanted).sort()) return;
  }
  candidate_merger<Ranking>(items, count, wanted).sort();
}

}  // namespace lanefold::detail
