// The sorted lists of a top-k, and their merges. The kernel and the host loop share this.
#pragma once

#include <lanefold/algorithms/sort/top_k/job.hpp>

namespace lanefold::detail {

// The items of a segment whose lists one round merges into one.
struct list_group {
  index_range items;
  int64 origin;      // The begin of the slice in which they begin.
  int64 list_items;  // From there on, each list covers this many.
  bool is_needed;    // If not, an earlier round has finished the segment.
};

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

  // Each round merges 2^fan_in_bits lists at a time.
  [[nodiscard]] LANEFOLD_HOST_DEVICE list_group group_of(const top_k_piece& piece, int round,
                                                         int fan_in_bits) const {
    const index_range all = piece.segment_items;
    const int64 segment_origin = all.first / slices_.slice_items * slices_.slice_items;
    const int64 list_items = slices_.slice_items << (round * fan_in_bits);
    const int64 group_items = list_items << fan_in_bits;
    const int64 origin = piece.items.first - (piece.items.first - segment_origin) % group_items;
    return {{larger(origin, all.first), smaller(origin + group_items, all.end)},
            origin,
            list_items,
            all.end - segment_origin > list_items};
  }

  // The lists of a group, where a slice has at least k items. Only the first and last can then be shorter.
  struct group_lists {
    const entry* origin;
    int64 spacing;
    int first_gap;  // The first list begins this far into its slice's room.
    int first_length;
    int last_length;
    int k;
    int count;

    [[nodiscard]] LANEFOLD_HOST_DEVICE int length_of(int list) const {
      if (list == 0) return first_length;
      return list == count - 1 ? last_length : k;
    }

    // Past a list's end this is its last entry.
    [[nodiscard]] LANEFOLD_HOST_DEVICE const entry& nearest(int list, int rank) const {
      return origin[(list == 0 ? first_gap : list * spacing) + smaller(rank, length_of(list) - 1)];
    }
  };

  [[nodiscard]] LANEFOLD_HOST_DEVICE group_lists lists_of(const list_group& group, int round) const {
    const auto up_to_k = [&](int64 items) { return static_cast<int>(smaller(items, job_.k)); };
    const int64 count = divide_up(group.items.end - group.origin, group.list_items);
    return {.origin = list_of({group.origin, group.items.end}, round),
            .spacing = group.list_items / slices_.slice_items * slices_.room(),
            .first_gap = up_to_k(group.items.first - group.origin),
            .first_length =
                up_to_k(smaller(group.origin + group.list_items, group.items.end) - group.items.first),
            .last_length = up_to_k(group.items.end - group.origin - (count - 1) * group.list_items),
            .k = static_cast<int>(job_.k),
            .count = static_cast<int>(count)};
  }

  // For a round that merges pairs of lists, of any length. Each piece makes the ranks that its own items have
  // among the items of both. Its `workers` take turns at them, `batch` at a time.
  LANEFOLD_HOST_DEVICE void merge(const top_k_piece& piece, int round, int worker, int workers,
                                  int64 batch) const {
    const list_group pair = group_of(piece, round, 1);
    if (!pair.is_needed) return;
    const index_range left{pair.items.first, smaller(pair.origin + pair.list_items, pair.items.end)};
    const index_range right{left.end, pair.items.end};
    const destination to = destination_of(piece, pair.items, round + 1);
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
