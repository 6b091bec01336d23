// The sorted lists of a top-k, and their merges. The kernel and the host loop share this.
#pragma once

#include <lanefold/algorithms/sort/top_k/job.hpp>

namespace lanefold::detail {

template <class Side, class Job>
class top_k_lists {
  using Key = typename Job::key;

 public:
  struct entry {
    raw<sizeof(Key)> bits;
    int64 index;  // It counts from the segment's begin.
  };

  // Where a list goes: into a buffer, or into the outputs if it covers its whole segment.
  struct destination {
    entry* list;
    int64 first_result;
  };

  // `memory` has two buffers, between which the rounds ping-pong.
  LANEFOLD_HOST_DEVICE top_k_lists(const Job& job, const top_k_slices& slices, entry* memory)
      : job_(job), slices_(slices), memory_(memory) {}

  // For the list of the `covered` items of a piece's segment, which the given round of merges will read.
  [[nodiscard]] LANEFOLD_HOST_DEVICE destination destination_of(const top_k_piece& piece, index_range covered,
                                                                int round) const {
    const bool is_whole =
        covered.first == piece.segment_items.first && covered.end == piece.segment_items.end;
    return {is_whole ? nullptr : list_of(covered, round), piece.segment * job_.k};
  }

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE void put(const destination& to, int64 rank, const entry& item) const {
    if (to.list != nullptr) {
      to.list[rank] = item;
      return;
    }
    Side::write(job_.out, to.first_result + rank, from_raw<Key>(item.bits));
    Side::write(job_.out_indices, to.first_result + rank, item.index);
  }

  // A round merges the lists of 2^round pieces with those of the next as many, and keeps the best k. Each
  // piece makes the ranks that its own items have among the items of both. Its `workers` take turns at them,
  // `batch` at a time.
  LANEFOLD_HOST_DEVICE void merge(const top_k_piece& piece, int round, int worker, int workers,
                                  int64 batch) const {
    const index_range all = piece.segment_items;
    const int64 origin = all.first / slices_.slice_items * slices_.slice_items;
    const int64 run_items = slices_.slice_items << round;
    if (all.end - origin <= run_items) return;

    const int64 first = piece.items.first - (piece.items.first - origin) % (2 * run_items);
    const index_range left{larger(first, all.first), smaller(first + run_items, all.end)};
    const index_range right{left.end, smaller(first + 2 * run_items, all.end)};
    const destination to = destination_of(piece, {left.first, right.end}, round + 1);
    const int64 end = smaller(piece.items.end - left.first, job_.k);
    LANEFOLD_KEEP_ROLLED
    for (int64 rank = piece.items.first - left.first + worker * batch; rank < end; rank += workers * batch)
      merge_ranks(sorted_of(left, round), sorted_of(right, round), {rank, smaller(rank + batch, end)}, to);
  }

 private:
  struct sorted_entries {
    const entry* entries;
    int64 count;
  };

  [[nodiscard]] LANEFOLD_HOST_DEVICE entry* list_of(index_range covered, int round) const {
    return memory_ + round % 2 * slices_.count() * slices_.room() + slices_.list_at(covered.first);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE sorted_entries sorted_of(index_range covered, int round) const {
    return {list_of(covered, round), smaller(covered.end - covered.first, job_.k)};
  }

  // The left list has the lower indices, so it wins a tie.
  LANEFOLD_HOST_DEVICE void merge_ranks(sorted_entries left, sorted_entries right, index_range ranks,
                                        const destination& to) const {
    const auto right_goes_first = [&](int64 in_left, int64 in_right) {
      return goes_before<Side>(job_.order, from_raw<Key>(right.entries[in_right].bits),
                               from_raw<Key>(left.entries[in_left].bits));
    };
    int64 in_left = merge_path(ranks.first, left.count, right.count, right_goes_first);
    LANEFOLD_KEEP_ROLLED
    for (int64 rank = ranks.first; rank < ranks.end; ++rank) {
      const int64 in_right = rank - in_left;
      const bool takes_right =
          in_left == left.count || (in_right < right.count && right_goes_first(in_left, in_right));
      put(to, rank, takes_right ? right.entries[in_right] : left.entries[in_left]);
      in_left += takes_right ? 0 : 1;
    }
  }

  const Job& job_;
  top_k_slices slices_;
  entry* memory_;
};

}  // namespace lanefold::detail
