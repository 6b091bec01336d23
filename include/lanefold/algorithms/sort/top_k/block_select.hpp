// A block finds the best k of a piece: it sets a bar, streams the items past it, and sorts those that pass.
#pragma once

#include <lanefold/algorithms/sort/top_k/candidates.hpp>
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

  // Leaves them in `best`, sorted, and gives their number. Every thread must call it.
  LANEFOLD_DEVICE int run() const {
    LANEFOLD_KEEP_ROLLED
    for (int failures = 0;; ++failures) {
      sync_block();
      if (collect(first_bar(failures))) return k_;
    }
  }

 private:
  // A warp goes through the piece at its own pace, a tile at a time.
  struct progress {
    int start = 0;
    uint32 waiting = ~0U;  // The thread's items of that tile that have not been collected.
  };

  [[nodiscard]] static LANEFOLD_DEVICE int tile_items() { return block_threads() * thread_items; }

  [[nodiscard]] LANEFOLD_DEVICE scored_items<Job, thread_items> tile_at(int start) const {
    return {job_, origin_, count_, start, thread_index(), block_threads()};
  }

  // The k-th of the threads' best items is a bar that k are sure to pass. Finding those takes a second pass,
  // which pays only for a piece that stays in the cache. Otherwise a sample gives a guess.
  [[nodiscard]] LANEFOLD_DEVICE entry first_bar(int failures) const {
    if (count_ <= larger(2 * k_, block_threads())) return entry::none();
    entry mine = entry::none();
    int rank = k_;
    if (failures == 0 && 4 * k_ <= 3 * block_threads() && count_ <= 2 * tile_items()) {
      LANEFOLD_KEEP_ROLLED
      for (int start = (count_ - 1) & -tile_items(); start >= 0; start -= tile_items())
        mine = tile_at(start).best_with(mine);
    } else {
      const piece_sample sample(count_, k_, best_.capacity());
      rank = sample.rank_of_bar(failures);
      if (rank > block_threads()) return entry::none();
      mine = sample.best_of_thread(job_, origin_);
    }
    best_.set(thread_index(), mine);
    best_.sort(block_threads(), rank);
    return best_.at(rank - 1);
  }

  // Whenever the candidates overflow, the k-th of them becomes the bar. It fails if fewer than k pass.
  [[nodiscard]] LANEFOLD_DEVICE bool collect(entry bar) const {
    progress of_warp;
    LANEFOLD_KEEP_ROLLED
    for (int kept = 0;; kept = k_) {
      best_.start_claims(kept);
      stream(bar, of_warp);
      const int claimed = best_.end_claims();
      if (claimed < k_) return false;
      best_.sort(smaller(claimed, best_.capacity()), k_);
      if (claimed <= best_.capacity()) return true;
      bar = best_.at(k_ - 1);
    }
  }

  // It stops at the piece's end, or at the first tile for which there is no room.
  LANEFOLD_DEVICE void stream(const entry& bar, progress& at) const {
    LANEFOLD_KEEP_ROLLED
    for (; at.start < count_; at = {at.start + tile_items()}) {
      const auto items = tile_at(at.start);
      at.waiting &= items.passing(bar);
      if (at.waiting != 0) {
        int place = best_.claim(count_bits(at.waiting));
        LANEFOLD_KEEP_ROLLED
        for (; at.waiting != 0 && place < best_.capacity(); ++place) best_.set(place, items.take_from(at.waiting));
      }
      if (ballot(at.waiting != 0) != 0) return;
    }
  }

  const Job& job_;
  candidates<Ranking>& best_;
  int64 origin_;
  int count_;
  int k_;
};

}  // namespace lanefold::detail
