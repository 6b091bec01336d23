// The items that may still be among a block's best k, in shared memory.
#pragma once

#include <lanefold/algorithms/sort/top_k/ranking.hpp>
#include <lanefold/collectives/staging.hpp>

namespace lanefold::detail {

// Sorts ping-pong between two buffers. The front one has the candidates.
template <class Ranking>
class candidates {
  using entry = typename Ranking::entry;

 public:
  LANEFOLD_DEVICE candidates(const Ranking& ranks, int capacity) : ranks_(ranks), capacity_(capacity) {}

  [[nodiscard]] LANEFOLD_DEVICE const Ranking& ranks() const { return ranks_; }
  [[nodiscard]] LANEFOLD_DEVICE int capacity() const { return capacity_; }

  [[nodiscard]] LANEFOLD_DEVICE staged_items<entry> front() const {
    return staged_items<entry>(bytes_at(front_));
  }
  [[nodiscard]] LANEFOLD_DEVICE staged_items<entry> back() const {
    return staged_items<entry>(back_bytes(0));
  }
  [[nodiscard]] LANEFOLD_DEVICE uint8* back_bytes(int place) const {
    return bytes_at(capacity_ - front_ + place);
  }

  // Every thread must call it.
  LANEFOLD_DEVICE void swap_buffers() {
    front_ = capacity_ - front_;
    sync_block();
  }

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

 private:
  [[nodiscard]] static LANEFOLD_DEVICE uint32* claims() { return reinterpret_cast<uint32*>(shared_memory()); }

  [[nodiscard]] static LANEFOLD_DEVICE uint8* bytes_at(int place) {
    return shared_memory() + candidate_count_bytes + place * static_cast<int>(sizeof(entry));
  }

  Ranking ranks_;
  int capacity_;
  int front_ = 0;
};

inline constexpr int compared_at_once = 4;

// The rank of an item is the number of better ones. Those before `first` are all better, and those from `end`
// on all worse, as far as a multiple of `compared_at_once`.
template <class Ranking, class Entry>
LANEFOLD_DEVICE int rank_among(const Ranking& ranks, const staged_items<Entry>& items, int first, int end,
                               const Entry& item) {
  int place = first & -compared_at_once;
  auto rank = static_cast<uint32>(place);
  LANEFOLD_KEEP_ROLLED
  do {
    const auto others = items.template load<compared_at_once>(place);
    LANEFOLD_UNROLL
    for (int other = 0; other < compared_at_once; ++other)
      add_if(ranks.is_better(others[other], item), rank, 1);
    place += compared_at_once;
  } while (place < end);
  return static_cast<int>(rank);
}

// Fills up the last few places that rank_among reads. The first `compared_at_once` members must call it.
template <class Entry>
LANEFOLD_DEVICE void pad_for_ranking(const staged_items<Entry>& items, int count, int member) {
  if (member < (-count & (compared_at_once - 1))) items.set(count + member, Entry::none());
}

}  // namespace lanefold::detail
