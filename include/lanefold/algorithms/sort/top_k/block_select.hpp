// A block finds the best k of a piece: it sets a bar, streams the items past it, and sorts those that pass.
#pragma once

#include <lanefold/algorithms/sort/top_k/buckets.hpp>
#include <lanefold/algorithms/sort/top_k/sample.hpp>
#include <lanefold/algorithms/sort/top_k/scored_items.hpp>

namespace lanefold::detail {

template <class Job>
class block_select {
  using Ranking = ranking_of<Job>;
  using entry = typename Ranking::entry;
  static constexpr int thread_items = Job::keys().thread_items();

 public:
  // `best` has room for more than k, or else for the whole piece.
  LANEFOLD_DEVICE block_select(const Job& job, index_range piece, candidates<Ranking>& best)
      : job_(job),
        best_(best),
        origin_(piece.first),
        count_(static_cast<int>(piece.end - piece.first)),
        k_(static_cast<int>(smaller<int64>(job.k, count_))) {}

  // Leaves them at the front of `best`, sorted, and gives their number. Every thread must call it.
  LANEFOLD_DEVICE int run() const {
    const bool needs_bar = count_ > larger(2 * k_, 2 * warp_lanes);
    LANEFOLD_KEEP_ROLLED
    for (int failures = 0;; ++failures) {
      const bool surveys = needs_bar && failures == 0 && can_survey();
      if (collect(needs_bar && !surveys ? guessed_bar(failures) : entry::none(), surveys)) return k_;
      sync_block();
    }
  }

 private:
  // A warp goes through the piece at its own pace, a tile at a time.
  struct progress {
    int start = 0;
    uint32 waiting = ~0U;  // The thread's items of that tile that have not been collected.
  };

  [[nodiscard]] static LANEFOLD_DEVICE int tile_items() { return block_threads() * thread_items; }

  // A survey finds a sure bar, from the threads' best items. That takes a second pass, which pays only for a
  // piece that stays in the cache.
  [[nodiscard]] LANEFOLD_DEVICE bool can_survey() const {
    return 4 * k_ <= 3 * block_threads() && count_ <= 2 * tile_items();
  }

  [[nodiscard]] LANEFOLD_DEVICE entry guessed_bar(int failures) const {
    const piece_sample sample(count_, k_, best_.capacity());
    const int rank = sample.rank_of_bar(failures);
    if (rank > sample.threads()) return entry::none();
    const entry mine = sample.best_of_thread(job_, origin_);
    sync_block();
    best_.front().set(thread_index(), mine);
    sync_block();
    sort_candidates(best_, sample.threads(), rank);
    return best_.front().get(rank - 1);
  }

  // Each warp vouches for its share of k among its threads' best items, so k are sure to pass.
  [[nodiscard]] LANEFOLD_DEVICE entry sure_bar(const entry& best_of_thread) const {
    const entry sorted = sort_lanes(best_.ranks(), best_of_thread, warp_lanes);
    if (lane_index() == (k_ - 1) >> exponent_of(block_warps())) best_.back().set(warp_index(), sorted);
    sync_block();
    entry bar = best_.back().get(0);
    LANEFOLD_KEEP_ROLLED
    for (int warp = 1; warp < block_warps(); ++warp) {
      const entry other = best_.back().get(warp);
      bar = either(best_.ranks().is_better(bar, other), other, bar);
    }
    return bar;
  }

  // Whenever the candidates overflow, the k-th of them becomes the bar. It fails if fewer than k pass.
  [[nodiscard]] LANEFOLD_DEVICE bool collect(entry bar, bool surveys) const {
    progress of_warp;
    LANEFOLD_KEEP_ROLLED
    for (int kept = 0;; kept = k_, surveys = false) {
      best_.start_claims(kept);
      stream(bar, surveys, of_warp);
      const int claimed = best_.end_claims();
      if (claimed < k_) return false;
      sort_candidates(best_, smaller(claimed, best_.capacity()), k_);
      if (claimed <= best_.capacity()) return true;
      bar = best_.front().get(k_ - 1);
    }
  }

  // It stops at the piece's end, or at the first tile for which there is no room. A survey comes first. It
  // goes backwards, and so ends with the first tile in registers.
  LANEFOLD_DEVICE void stream(entry bar, bool surveys, progress& at) const {
    if (surveys) at.start = (count_ - 1) & -tile_items();
    LANEFOLD_KEEP_ROLLED
    while (at.start < count_) {
      const scored_items<Job, thread_items> items(job_, origin_, count_, at.start, thread_index(),
                                                  block_threads());
      if (surveys) {
        bar = items.best_with(bar);
        if (at.start > 0) {
          at.start -= tile_items();
          continue;
        }
        bar = sure_bar(bar);
        surveys = false;
      }
      at.waiting = append(items, at.waiting & items.passing(bar));
      if (ballot(at.waiting != 0) != 0) return;
      at = {at.start + tile_items()};
    }
  }

  // Gives those for which there was no room.
  [[nodiscard]] LANEFOLD_DEVICE uint32 append(const scored_items<Job, thread_items>& items,
                                              uint32 set) const {
    if (set == 0) return 0;
    LANEFOLD_KEEP_ROLLED
    for (int place = best_.claim(count_bits(set)); set != 0 && place < best_.capacity(); ++place)
      best_.front().set(place, items.take_from(set));
    return set;
  }

  const Job& job_;
  candidates<Ranking>& best_;
  int64 origin_;
  int count_;
  int k_;
};

}  // namespace lanefold::detail
