// A merge sort of a block's candidates. Every merge is cut off after the ranks that are wanted.
#pragma once

#include <lanefold/algorithms/sort/top_k/candidates.hpp>

namespace lanefold::detail {

template <class Ranking>
class candidate_merger {
  using entry = typename Ranking::entry;

 public:
  LANEFOLD_DEVICE candidate_merger(candidates<Ranking>& items, int count, int wanted)
      : items_(items), count_(count), wanted_(wanted) {}

  // Afterwards the wanted ones come first, in order. Every thread must call it.
  LANEFOLD_DEVICE void sort() const {
    LANEFOLD_KEEP_ROLLED
    for (int place = thread_index(); place - lane_index() < count_; place += block_threads()) {
      const entry mine = either(place < count_, items_.front().get(place), entry::none());
      items_.front().set(place, sort_lanes(items_.ranks(), mine, warp_lanes));
    }
    merge_runs(warp_lanes);
  }

  // Likewise where they are in sorted runs, of which there are at most two for each thread.
  LANEFOLD_DEVICE void merge_runs(int run_length) const {
    sync_block();
    int pair_bits = -1;
    while (run_length << (pair_bits + 1) < count_) ++pair_bits;
    LANEFOLD_KEEP_ROLLED
    for (; pair_bits >= 0; --pair_bits, run_length *= 2) {
      merge_pairs(run_length, exponent_of(block_threads()) - pair_bits);
      items_.swap_buffers();
    }
  }

 private:
  struct run {
    int first;
    int end;
  };

  // Each pair of runs has 2^thread_bits threads. An odd number of ranks for each avoids bank conflicts.
  LANEFOLD_DEVICE void merge_pairs(int run_length, int thread_bits) const {
    const int left = (thread_index() >> thread_bits) * 2 * run_length;
    const int right = left + run_length;
    const int left_count = clamped(count_ - left, 0, smaller(run_length, wanted_));
    const int right_count = clamped(count_ - right, 0, smaller(run_length, wanted_));
    const int ranks_each = (((smaller(2 * run_length, wanted_) - 1) >> thread_bits) + 1) | 1;
    const int rank = (thread_index() & ((1 << thread_bits) - 1)) * ranks_each;
    const int end = smaller(rank + ranks_each, smaller(left_count + right_count, wanted_));
    if (rank >= end) return;

    const int from_left = merge_path(rank, left_count, right_count, [&](int in_left, int in_right) {
      return items_.ranks().is_better(items_.front().get(right + in_right),
                                      items_.front().get(left + in_left));
    });
    merge({left + from_left, left + left_count}, {right + rank - from_left, right + right_count},
          {left + rank, left + end});
  }

  [[nodiscard]] LANEFOLD_DEVICE entry head_of(run places) const {
    const entry last_or_head = items_.front().get(smaller(places.first, count_ - 1));
    return either(places.first < places.end, last_or_head, entry::none());
  }

  // No two candidates tie, so the runs may change sides: `ahead` is the one that gave the last result.
  LANEFOLD_DEVICE void merge(run ahead, run behind, run to) const {
    entry waiting = head_of(behind);
    LANEFOLD_KEEP_ROLLED
    for (; to.first < to.end; ++to.first, ++ahead.first) {
      const entry next = head_of(ahead);
      const bool swaps = items_.ranks().is_better(waiting, next);
      items_.back().set(to.first, either(swaps, waiting, next));
      waiting = either(swaps, next, waiting);
      const run winner = either(swaps, behind, ahead);
      behind = either(swaps, ahead, behind);
      ahead = winner;
    }
  }

  candidates<Ranking>& items_;
  int count_;
  int wanted_;
};

}  // namespace lanefold::detail
