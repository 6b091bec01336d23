// Each thread searches the merge path for its own split. Under an order that contradicts itself their splits
// may not fit together, and items would be lost or repeated. These guards notice that, and the items then
// stay as they were.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/job.hpp>
#include <lanefold/collectives/fold.hpp>
#include <lanefold/collectives/serial_merge.hpp>

namespace lanefold::detail {

template <class Less, class Key>
inline constexpr bool needs_guards = !(is_one_of<Less, less, greater> && is_number<Key>);

// The sum of all threads' words. Every thread must call it, and `memory` is in use until the next barrier.
LANEFOLD_DEVICE uint64 sum_in_block(uint64 mine, uint8* memory) {
  const plus add;
  const staged_items<uint64> warp_totals(memory);
  return block_scan(partial<uint64>{mine, true}, block_warps(), warp_totals, accumulating<uint64, plus>{add})
      .total;
}

// Mixes words into a hash. Summed over a tile's items, hashes tell whether they are still the same ones.
template <int Words>
LANEFOLD_DEVICE uint64 mixed_with(uint64 hash, const uint32 (&words)[Words]) {
  constexpr uint64 odd_factor = 0x9e37'79b9'7f4a'7c15;
  LANEFOLD_UNROLL
  for (const uint32 word : words) {
    hash = (hash + word + 1) * odd_factor;
    hash = (hash ^ hash >> 31) * odd_factor;
    hash ^= hash >> 29;
  }
  return hash;
}

// Whether each thread's part of the left run ends where the next thread's begins. Every thread must call it.
LANEFOLD_DEVICE bool splits_fit(staged_run left, int left_count, uint8* memory) {
  const staged_items<uint16> begins(memory + merge_tile::sum_bytes);
  begins.set(thread_index(), static_cast<uint16>(left.first));
  sync_block();
  const int next = thread_index() + 1 < block_threads() ? begins.get(thread_index() + 1) : left_count;
  return sum_in_block(next == left.end ? 0 : 1, memory) == 0;
}

}  // namespace lanefold::detail
