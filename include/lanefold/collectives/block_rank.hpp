// Where each of a tile's items goes when they are sorted by one digit of eight bits. Each warp counts its
// digits, the counts become places, and each warp hands its places out.
#pragma once

#include <lanefold/collectives/fold.hpp>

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
// it ranks its other offsets last.
template <int Rows>
class block_ranker {
 public:
  static constexpr int memory_bytes = (max_block_threads + 1) * max_block_warps * sizeof(uint32);

  // `memory` is in use from here until the barrier after `rank`.
  LANEFOLD_DEVICE block_ranker(int count, uint8* memory)
      : count_(count),
        takes_part_(ballot(warp_index() * warp_items < count) != 0),  // So the compiler knows that lanes agree.
        counters_(reinterpret_cast<uint32*>(memory)) {}

  [[nodiscard]] LANEFOLD_DEVICE bool takes_part() const { return takes_part_; }

  // Gives the number of items with this thread's digit. Every thread must call these three, in turn.
  template <class Digit>
  LANEFOLD_DEVICE int count_digits(const Digit& digit_of_row) const {
    LANEFOLD_UNROLL
    for (int digit = 0; digit < digits; digit += warp_lanes) of_my_warp()[digit + lane_index()] = 0;
    sync_warp();
    if (takes_part()) {
      LANEFOLD_UNROLL
      for (int row = 0; row < Rows; ++row) atomic_add(of_my_warp() + padded(digit_of_row, row), uint32{1});
    }
    sync_block();
    uint32 sum = 0;
    LANEFOLD_UNROLL
    for (int warp = 0; warp < max_block_warps; ++warp) sum += counters_[warp * digits + thread_index()];
    const int padding = thread_index() == digits - 1 ? round_up(count_, warp_items) - count_ : 0;
    return static_cast<int>(sum) - padding;
  }

  // Gives the number of items with a lower digit than this thread's.
  LANEFOLD_DEVICE int place_digits(int digit_count) const {
    auto* const warp_totals = reinterpret_cast<uint8*>(counters_ + max_block_warps * digits);
    const int lower_items = sum_of_earlier_threads(digit_count, warp_totals);
    auto place = static_cast<uint32>(lower_items);
    LANEFOLD_UNROLL
    for (int warp = 0; warp < max_block_warps; ++warp) {
      uint32& counter = counters_[warp * digits + thread_index()];
      const uint32 next = place + counter;
      counter = place;
      place = next;
    }
    sync_block();
    return lower_items;
  }

  // Atomics alone are twice as fast, but leave items of one digit in any order. So they do only for a whole
  // tile, which has no padding.
  template <class Digit>
  [[nodiscard]] LANEFOLD_DEVICE packet<int, Rows> rank(const Digit& digit_of_row, bool is_stable) const {
    if (!takes_part()) return make_packet<int, Rows>([](int) { return 0; });
    if (!is_stable && count_ == Rows * digits) {
      return make_packet<int, Rows>(
          [&](int row) { return static_cast<int>(atomic_add(of_my_warp() + digit_of_row(row), uint32{1})); });
    }
    return make_packet<int, Rows>([&](int row) { return rank_in_turn(padded(digit_of_row, row)); });
  }

 private:
  static constexpr int digits = max_block_threads;
  static constexpr int warp_items = Rows * warp_lanes;

  [[nodiscard]] LANEFOLD_DEVICE uint32* of_my_warp() const { return counters_ + warp_index() * digits; }

  template <class Digit>
  [[nodiscard]] LANEFOLD_DEVICE uint32 padded(const Digit& digit_of_row, int row) const {
    const uint32 digit = digit_of_row(row);
    return ranked_offset<Rows>(row) < count_ ? digit : digits - 1;
  }

  // The last lane with each digit moves its counter on.
  [[nodiscard]] LANEFOLD_DEVICE int rank_in_turn(uint32 digit) const {
    const uint32 peers = lanes_with_digit(digit);
    const auto earlier = static_cast<uint32>(count_earlier_lanes(peers));
    const uint32 place = of_my_warp()[digit] + earlier;
    sync_warp();
    if (peers >> lane_index() == 1) of_my_warp()[digit] = place + 1;
    sync_warp();
    return static_cast<int>(place);
  }

  int count_;
  bool takes_part_;
  uint32* counters_;
};

}  // namespace lanefold::detail
