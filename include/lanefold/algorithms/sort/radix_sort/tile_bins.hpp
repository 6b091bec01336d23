// Sorts a tile's words, given a guess at each one's place. Atomics drop the words into a bin for each place,
// and a few rounds of odd-even transposition sort the bins.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/tile_order.hpp>
#include <lanefold/collectives/block_words.hpp>

namespace lanefold::detail {

// Every thread must call each of these, in their order. Words that lie in their bins already need only
// `fill` and `sort`.
template <class Key, int Rows>
class tile_bins {
  using tile_type = staged_tile<Key, Rows>;
  static constexpr int margin = tile_type::margin;

 public:
  // The words' memory first counts the bins. A barrier must come between this and the others.
  LANEFOLD_DEVICE explicit tile_bins(const tile_type& tile) : tile_(tile) {
    if (has_bins()) tile_.my_slots().store(0, zeroed_packet<uint32, Rows>());
  }

  // Gives the size of the fullest bin. It notes each word's place in its bin, beside the bin.
  [[nodiscard]] LANEFOLD_DEVICE uint32 count(packet<uint32, Rows>& bins) const {
    tile_.for_each_row([&](int row) { bins[row] += atomic_add(tile_.words + bins[row], uint32{1}) << 16; });
    sync_block();
    return turn_counts_into_places();
  }

  // Replaces what `count` has noted by each word's slot.
  LANEFOLD_DEVICE void find_slots(packet<uint32, Rows>& bins) const {
    sync_block();
    tile_.for_each_row([&](int row) { bins[row] = tile_.words[bins[row] & 0xffff] + (bins[row] >> 16); });
    sync_block();
  }

  LANEFOLD_DEVICE void fill(const packet<uint32, Rows>& slots, const packet<uint32, Rows>& words) const {
    tile_.for_each_row([&](int row) { tile_.words[slots[row]] = words[row]; });
    // The margins keep the ends in place.
    if (thread_index() < margin) tile_.words[-1 - thread_index()] = 0;
    if (const int slot = tile_.padded_count() + thread_index(); slot < Rows * digit_values + margin)
      tile_.words[slot] = ~0U;
    sync_block();
  }

  // A bin takes as many rounds as it has words. No word may be above one of a later bin.
  LANEFOLD_DEVICE void sort(uint32 fullest) const {
    LANEFOLD_KEEP_ROLLED
    for (uint32 rounds = 0; rounds < fullest; rounds += margin) transpose_neighbours();
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE bool has_bins() const {
    return tile_type::first_slot() < tile_.padded_count();
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 turn_counts_into_places() const {
    uint32 sum = 0;
    uint32 fullest = 0;
    LANEFOLD_UNROLL
    for (int slot = 0; slot < Rows && has_bins(); slot += 4) {
      const packet<uint32, 4> counts = tile_.my_slots().template load<4>(slot);
      for (const uint32 count : counts.items) {
        sum += count;
        fullest = larger(fullest, count);
      }
    }
    const block_maximum<uint32> fullest_of_all(fullest, scan_memory(2));
    uint32 place = sum_of_earlier_threads(sum, scan_memory(3));
    LANEFOLD_UNROLL
    for (int slot = 0; slot < Rows && has_bins(); slot += 4) {
      packet<uint32, 4> bins = tile_.my_slots().template load<4>(slot);
      for (uint32& bin : bins.items) {
        const uint32 next = place + bin;
        bin = place;
        place = next;
      }
      tile_.my_slots().store(slot, bins);
    }
    return fullest_of_all.after_barrier();
  }

  // A round moves a word by at most one slot. So with a margin of its neighbours' words, a thread runs that
  // many rounds by itself.
  LANEFOLD_DEVICE void transpose_neighbours() const {
    constexpr int length = Rows + 2 * margin;
    auto near = zeroed_packet<uint32, length>();
    if (tile_.has_slots()) {
      near = tile_.my_slots(-margin).template load<length>(0);
      LANEFOLD_UNROLL
      for (int round = 0; round < margin; ++round) {
        LANEFOLD_UNROLL
        for (int at = round; at + 1 < length - round; at += 2) {
          const uint32 low = smaller(near[at], near[at + 1]);
          near[at + 1] = larger(near[at], near[at + 1]);
          near[at] = low;
        }
      }
    }
    sync_block();
    if (tile_.has_slots())
      tile_.my_slots().store(0, make_packet<uint32, Rows>([&](int at) { return near[margin + at]; }));
    sync_block();
  }

  const tile_type& tile_;
};

}  // namespace lanefold::detail
