// How Onesweep learns where each digit's keys go. One launch makes the digit histograms of all passes, and in
// each pass a tile adds up the counts of earlier tiles by decoupled look-back.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/job.hpp>
#include <lanefold/collectives/fold.hpp>
#include <lanefold/operators.hpp>

namespace lanefold::detail {

template <class In>
LANEFOLD_DEVICE void count_digits(const In& in, const radix_passes& passes, tiling tiles) {
  constexpr int most_passes = radix_passes{0, key_bits<value_of<In>>()}.count();
  auto* const tallies = reinterpret_cast<uint32*>(shared_memory());
  for (int pass = 0; pass < most_passes; ++pass) tallies[pass * digit_values + thread_index()] = 0;
  sync_block();

  const auto digits = make_packet<radix_digit, most_passes>([&](int pass) { return passes.digit(pass); });
  const int pass_count = passes.count();
  tiles.items_per_thread = static_cast<int>(
      round_up<int64>(divide_up(tiles.item_count, launch_threads(tiles)), max_packet_length));
  for_each_item(in, tiles, [&](const value_of<In>& key) {
    LANEFOLD_UNROLL
    for (int pass = 0; pass < most_passes; ++pass) {
      if (pass < pass_count) atomic_add(tallies + pass * digit_values + digits[pass](key), uint32{1});
    }
  });
  sync_block();

  for (int index = thread_index(); index < pass_count * digit_values; index += digit_values) {
    if (tallies[index] > 0) atomic_add(tiles.records + index, uint64{tallies[index]});
  }
}

// The look-back for one thread's digit in one pass. A tile first publishes its own count, and later the place
// where its keys end. A record holds either, with its pass, in one word.
class digit_records {
 public:
  LANEFOLD_DEVICE digit_records(uint64* words, const radix_words& layout, int pass)
      : words_(words),
        layout_(layout),
        pass_(pass),
        is_used_(thread_index() < 1 << layout.passes.digit_bits()) {}

  LANEFOLD_DEVICE void publish_count(int count) {
    count_ = count;
    publish(static_cast<uint64>(count));
  }

  // Where the tile's first key with this digit goes. Every thread must call it.
  template <int InFlight>
  [[nodiscard]] LANEFOLD_DEVICE int64 find_place(const staged_items<uint64>& warp_totals) const {
    const uint64 place =
        block_index() == 0 ? keys_with_lower_digits(warp_totals) : after_earlier_tiles<InFlight>();
    publish(is_place | (place + static_cast<uint64>(count_)));
    return static_cast<int64>(place);
  }

 private:
  static constexpr int value_bits = 56;
  static constexpr uint64 is_place = uint64{1} << (value_bits - 1);

  [[nodiscard]] LANEFOLD_DEVICE uint64 tag() const { return static_cast<uint64>(pass_) + 1; }
  [[nodiscard]] LANEFOLD_DEVICE uint64* record_of(int64 tile) const {
    return words_ + layout_.records_of(tile) + thread_index();
  }

  LANEFOLD_DEVICE void publish(uint64 value) const {
    const uint64 word = tag() << value_bits | value;
    if (is_used_) atomic_store<1>(record_of(block_index()), &word);
  }

  [[nodiscard]] LANEFOLD_DEVICE uint64 keys_with_lower_digits(const staged_items<uint64>& warp_totals) const {
    const plus add;
    const partial<uint64> mine{words_[pass_ * digit_values + thread_index()], true};
    const partial<uint64> before =
        block_scan(mine, block_warps(), warp_totals, accumulating<uint64, plus>{add}).before;
    return before.exists ? before.value : 0;
  }

  // Sums of integers are exact, so it does not matter how far back the first finished tile is. Tile 0 is
  // waited for, since its count alone says nothing of the lower digits.
  template <int InFlight>
  [[nodiscard]] LANEFOLD_DEVICE uint64 after_earlier_tiles() const {
    uint64 sum = 0;
    for (int tile = static_cast<int>(block_index()) - 1; is_used_;) {
      uint64 words[InFlight];
      LANEFOLD_UNROLL
      for (int back = 0; back < InFlight; ++back)
        atomic_load<1>(record_of(larger(tile - back, 0)), words + back);
      LANEFOLD_UNROLL
      for (const uint64 word : words) {
        const bool is_final = (word & is_place) != 0;
        if (word >> value_bits != tag() || (tile == 0 && !is_final)) break;
        sum += word & (is_place - 1);
        if (is_final) return sum;
        --tile;
      }
    }
    return sum;
  }

  uint64* words_;
  radix_words layout_;
  int pass_;
  bool is_used_;
  int count_ = 0;
};

}  // namespace lanefold::detail
