// The items that may still be among a block's best k, in shared memory, and their merge sort. Every merge is
// cut off after the ranks that are wanted.
#pragma once

#include <lanefold/algorithms/sort/top_k/ranking.hpp>
#include <lanefold/collectives/staging.hpp>

namespace lanefold::detail {

// Merges ping-pong between two buffers, of `capacity` candidates each.
template <class Ranking>
class candidates {
  using entry = typename Ranking::entry;

 public:
  LANEFOLD_DEVICE candidates(const Ranking& ranks, int capacity) : ranks_(ranks), capacity_(capacity) {}

  [[nodiscard]] LANEFOLD_DEVICE int capacity() const { return capacity_; }
  [[nodiscard]] LANEFOLD_DEVICE entry at(int place) const { return buffer().get(front_ + place); }
  LANEFOLD_DEVICE void set(int place, const entry& item) const { buffer().set(front_ + place, item); }

  // Places are claimed from `count` on. Every thread must call it.
  static LANEFOLD_DEVICE void start_claims(int count) {
    if (thread_index() == 0) *claims() = static_cast<uint32>(count);
    sync_block();
  }

  // Gives the first of the places, which may lie beyond the capacity.
  static LANEFOLD_DEVICE int claim(int places) {
    return static_cast<int>(atomic_add(claims(), static_cast<uint32>(places)));
  }

  // Gives the end of the claimed places. Every thread must call it.
  static LANEFOLD_DEVICE int end_claims() {
    sync_block();
    return static_cast<int>(*claims());
  }

  // Afterwards the best `wanted` come first, in order. Every thread must call it. It needs no barrier before
  // it if each thread has set the places that it has in a block-wide loop.
  LANEFOLD_DEVICE void sort(int count, int wanted) {
    LANEFOLD_KEEP_ROLLED
    for (int place = thread_index(); place - lane_index() < count; place += block_threads()) {
      const entry mine = either(place < count, at(place), entry::none());
      set(place, sort_lanes(ranks_, mine, warp_lanes));
    }
    merge_runs(count, warp_lanes, wanted);
  }

  // Likewise where they are in sorted runs. There are at most two for each thread.
  LANEFOLD_DEVICE void merge_runs(int count, int run_length, int wanted) {
    sync_block();
    int pair_bits = -1;
    while (run_length << (pair_bits + 1) < count) ++pair_bits;
    LANEFOLD_KEEP_ROLLED
    for (; pair_bits >= 0; --pair_bits, run_length *= 2) {
      merge_pairs(count, run_length, wanted, count_bits(static_cast<uint32>(block_threads() - 1)) - pair_bits);
      front_ = capacity_ - front_;
      sync_block();
    }
  }

 private:
  struct run {
    int first;
    int end;
  };

  [[nodiscard]] static LANEFOLD_DEVICE uint32* claims() { return reinterpret_cast<uint32*>(shared_memory()); }

  [[nodiscard]] static LANEFOLD_DEVICE staged_items<entry> buffer() {
    return staged_items<entry>(shared_memory() + candidate_count_bytes);
  }

  // Each pair of runs has 2^thread_bits threads. An odd number of ranks for each avoids bank conflicts.
  LANEFOLD_DEVICE void merge_pairs(int count, int run_length, int wanted, int thread_bits) const {
    const int first = (thread_index() >> thread_bits) * 2 * run_length;
    const int left_count = clamped(count - first, 0, smaller(run_length, wanted));
    const int right_count = clamped(count - first - run_length, 0, smaller(run_length, wanted));
    const int ranks_each = (((smaller(2 * run_length, wanted) - 1) >> thread_bits) + 1) | 1;
    const int rank = (thread_index() & ((1 << thread_bits) - 1)) * ranks_each;
    const int end = smaller(rank + ranks_each, smaller(left_count + right_count, wanted));
    if (rank >= end) return;

    const int left = front_ + first;
    const int right = left + run_length;
    const int from_left = merge_path(rank, left_count, right_count, [&](int in_left, int in_right) {
      return ranks_.is_better(buffer().get(right + in_right), buffer().get(left + in_left));
    });
    const int to = capacity_ - front_ + first;
    merge({left + from_left, left + left_count}, {right + rank - from_left, right + right_count},
          {to + rank, to + end});
  }

  [[nodiscard]] static LANEFOLD_DEVICE entry head_of(run items) {
    if (items.first >= items.end) return entry::none();
    return buffer().get(items.first);
  }

  // No two candidates tie, so the runs may change sides: `ahead` is always the one whose head goes next.
  LANEFOLD_DEVICE void merge(run ahead, run behind, run to) const {
    entry waiting = head_of(behind);
    LANEFOLD_KEEP_ROLLED
    for (; to.first < to.end; ++to.first, ++ahead.first) {
      const entry next = head_of(ahead);
      const bool swaps = ranks_.is_better(waiting, next);
      buffer().set(to.first, either(swaps, waiting, next));
      waiting = either(swaps, next, waiting);
      const run winner = either(swaps, behind, ahead);
      behind = either(swaps, ahead, behind);
      ahead = winner;
    }
  }

  Ranking ranks_;
  int capacity_;
  int front_ = 0;  // Where the buffer that has the candidates begins.
};

}  // namespace lanefold::detail
