// Where each of a tile's items goes when they are sorted by one digit of eight bits. Each warp counts its
// digits, the counts become places, and each warp hands its places out.
#pragma once

#include <lanefold/collectives/block_words.hpp>

namespace lanefold::detail {

// Items are warp-striped: each row of a warp's consecutive items has one for each lane.
template <int Rows>
LANEFOLD_DEVICE int ranked_offset(int row) {
  return (warp_index() * Rows + row) * warp_lanes + lane_index();
}

// The lanes whose digit is this one's. A ballot for each bit is quicker than the instruction for it.
LANEFOLD_DEVICE uint32 lanes_with_digit(uint32 digit) {
  uint32 peers = ~0U;
  LANEFOLD_UNROLL
  for (uint32 bit = 1; bit < max_block_threads; bit *= 2) peers &= lanes_with_same_bit(digit, bit);
  return peers;
}

// A block has a thread for each digit. Only a warp that has some of the tile's `count` items takes part, and
// it ranks its other offsets last. Every thread must call `count_digits`, `place_digits` and `rank`, in turn.
template <int Rows>
class block_ranker {
 public:
  // `memory` has a word for each warp and digit, and one more for each warp. It is in use from here until the
  // barrier after `rank`.
  LANEFOLD_DEVICE block_ranker(int count, uint8* memory)
      : count_(count),
        takes_part_(ballot(warp_index() * warp_items < count) !=
                    0),  // So the compiler knows that lanes agree.
        counters_(reinterpret_cast<uint32*>(memory)) {}

  [[nodiscard]] LANEFOLD_DEVICE bool takes_part() const { return takes_part_; }

  // Gives the number of items with this thread's digit.
  LANEFOLD_DEVICE uint32 count_digits(packet<uint32, Rows>& digits) {
    LANEFOLD_UNROLL
    for (int digit = 0; digit < all_digits; digit += warp_lanes) of_my_warp()[digit + lane_index()] = 0;
    sync_warp();
    if (takes_part_) count_in_warp(digits);
    sync_block();
    uint32 sum = 0;
    LANEFOLD_UNROLL
    for (int warp = 0; warp < max_block_warps; ++warp) sum += counters_[warp * all_digits + thread_index()];
    const int padding = thread_index() == all_digits - 1 ? round_up(count_, warp_items) - count_ : 0;
    return sum - static_cast<uint32>(padding);
  }

  // Gives the number of items with a lower digit than this thread's.
  LANEFOLD_DEVICE uint32 place_digits(uint32 digit_count) const {
    auto* const warp_sums = reinterpret_cast<uint8*>(counters_ + max_block_warps * all_digits);
    const uint32 lower_items = sum_of_earlier_threads(digit_count, warp_sums);
    uint32 place = lower_items;
    LANEFOLD_UNROLL
    for (int warp = 0; warp < max_block_warps; ++warp) {
      uint32& counter = counters_[warp * all_digits + thread_index()];
      const uint32 next = place + counter;
      counter = place;
      place = next;
    }
    sync_block();
    return lower_items;
  }

  // Replaces each digit by its rank. Atomics alone are twice as fast as a stable ranking, but leave the items
  // of one digit in any order. So they will not do where there is padding. A stable ranking is much code, so
  // a caller that rarely needs one unrolls fewer rows of it.
  template <int UnrolledRows = Rows>
  LANEFOLD_DEVICE void rank(packet<uint32, Rows>& digits, bool is_stable) const {
    const auto replace_each = [&](const auto& rank_of) {
      LANEFOLD_UNROLL
      for (int row = 0; row < Rows; ++row) digits[row] = rank_of(row, digits[row]);
    };
    if (!takes_part_) return;
    if (has_one_digit_) {
      const uint32 first = of_my_warp()[digits[0]] + static_cast<uint32>(lane_index());
      replace_each([&](int row, uint32) { return first + static_cast<uint32>(row * warp_lanes); });
    } else if (is_stable || is_padded()) {
      rank_stably<UnrolledRows>(digits);
    } else {
      replace_each([&](int, uint32 digit) { return atomic_add(of_my_warp() + digit, uint32{1}); });
    }
  }

 private:
  static constexpr int all_digits = max_block_threads;
  static constexpr int warp_items = Rows * warp_lanes;

  [[nodiscard]] LANEFOLD_DEVICE uint32* of_my_warp() const { return counters_ + warp_index() * all_digits; }

  // Only the last warp that takes part can be, and its counters place it after all others.
  [[nodiscard]] LANEFOLD_DEVICE bool is_padded() const {
    return ballot((warp_index() + 1) * warp_items > count_) != 0;
  }

  LANEFOLD_DEVICE void count_in_warp(packet<uint32, Rows>& digits) {
    if (is_padded()) {
      LANEFOLD_UNROLL
      for (int row = 0; row < Rows; ++row)
        digits[row] = row * warp_lanes < count_ - ranked_offset<Rows>(0) ? digits[row] : all_digits - 1;
    }
    LANEFOLD_UNROLL
    for (int row = 0; row < Rows; ++row) atomic_add(of_my_warp() + digits[row], uint32{1});
    sync_warp();
    // Sorted keys leave most warps with one digit, at which the atomics of a ranking would queue.
    has_one_digit_ = ballot(of_my_warp()[digits[0]] == warp_items) != 0;
  }

  // Registers cannot be indexed, so the rows rotate until each is back in its place.
  template <int Step>
  LANEFOLD_DEVICE void rank_stably(packet<uint32, Rows>& digits) const {
    static_assert(Rows % Step == 0);
    LANEFOLD_KEEP_ROLLED
    for (int done = 0; done < Rows; done += Step) {
      LANEFOLD_UNROLL
      for (int row = 0; row < Step; ++row) digits[row] = rank_in_turn(digits[row]);
      digits = make_packet<uint32, Rows>([&](int row) { return digits[(row + Step) % Rows]; });
    }
  }

  // The last lane with each digit moves its counter on.
  [[nodiscard]] LANEFOLD_DEVICE uint32 rank_in_turn(uint32 digit) const {
    const uint32 peers = lanes_with_digit(digit);
    const uint32 place = of_my_warp()[digit] + static_cast<uint32>(count_earlier_lanes(peers));
    sync_warp();
    if (peers >> lane_index() == 1) of_my_warp()[digit] = place + 1;
    sync_warp();
    return place;
  }

  int count_;
  bool takes_part_;
  bool has_one_digit_ = false;
  uint32* counters_;
};

}  // namespace lanefold::detail
