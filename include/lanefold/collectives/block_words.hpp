// Folds of plain words across a block of the most threads. They take a fraction of the time of those by an
// operator. Every thread must call them, and `memory` is in use until the next barrier.
#pragma once

#include <lanefold/collectives/fold.hpp>

namespace lanefold::detail {

// `memory` has a word for each warp.
LANEFOLD_DEVICE uint32 sum_of_earlier_threads(uint32 mine, uint8* memory) {
  auto* const warp_sums = reinterpret_cast<uint32*>(memory);
  const uint32 through_me = warp_scan<true>(mine, warp_lanes, [](uint32 a, uint32 b) { return a + b; });
  if (lane_index() == warp_lanes - 1) warp_sums[warp_index()] = through_me;
  sync_block();
  return through_me - mine + sum_of_lanes(lane_index() < warp_index() ? warp_sums[lane_index()] : 0);
}

// The largest of all threads' words, in two halves so that several can share the barrier between them.
template <class Word>
class block_maximum {
 public:
  LANEFOLD_DEVICE block_maximum(Word mine, uint8* memory) : of_warps_(reinterpret_cast<Word*>(memory)) {
    const Word largest = largest_of_lanes(mine);
    if (lane_index() == 0) of_warps_[warp_index()] = largest;
  }

  [[nodiscard]] LANEFOLD_DEVICE Word after_barrier() const {
    return largest_of_lanes(of_warps_[lane_index() % max_block_warps]);
  }

 private:
  Word* of_warps_;
};

// The words from `low` to `high`, both included. It starts with none.
template <class Word>
struct word_span {
  Word low = ~Word{0};
  Word high = 0;

  LANEFOLD_DEVICE void add(Word word) {
    low = smaller(low, word);
    high = larger(high, word);
  }

  [[nodiscard]] LANEFOLD_DEVICE Word width() const { return high - low; }

  // `memory` has two words for each warp.
  [[nodiscard]] LANEFOLD_DEVICE word_span of_block(uint8* memory) const {
    const block_maximum<Word> lowest(~low, memory);
    const block_maximum<Word> highest(high, memory + max_block_warps * sizeof(Word));
    sync_block();
    return {~lowest.after_barrier(), highest.after_barrier()};
  }
};

}  // namespace lanefold::detail
