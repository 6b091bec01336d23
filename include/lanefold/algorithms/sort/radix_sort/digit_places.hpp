// How a tile learns where the keys with one digit go. The records of its bucket's first tile start as the
// places of the bucket's parts.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/work_lists.hpp>

namespace lanefold::detail {

// Where order does not matter, a tile takes its places from those by an atomic. Otherwise it adds up the
// counts of earlier tiles by Onesweep's decoupled look-back: a tile first publishes its own count, and later
// the place where its keys end. A record holds either, with its level, in one word.
class digit_places {
 public:
  // Every thread stands for a digit.
  LANEFOLD_DEVICE digit_places(const work_lists& lists, int level, const radix_bucket& bucket, uint32 tile,
                               uint32 count)
      : first_record_(lists.records(bucket) + thread_index()),
        tag_(static_cast<uint64>(level) + 1),
        count_(count),
        tile_(static_cast<int>(tile - bucket.first_tile)),
        is_last_(tile - bucket.first_tile + 1 == bucket.tile_count),
        looks_back_(bucket.needs_order && tile_ > 0) {
    if (!bucket.needs_order) {
      if (count > 0) place_ = atomic_add(first_record_, count_);
    } else if (tile_ == 0) {
      place_ = *first_record_;
      publish(is_place | (place_ + count_));
    } else {
      publish(count_);
    }
  }

  // Where the tile's first key with this digit goes. The look-back reads InFlight records at once.
  template <int InFlight>
  [[nodiscard]] LANEFOLD_DEVICE int64 find() const {
    if (!looks_back_) return static_cast<int64>(place_);
    const uint64 place = after_earlier_tiles<InFlight>();
    publish(is_place | (place + count_));
    return static_cast<int64>(place);
  }

 private:
  static constexpr int value_bits = 56;
  static constexpr uint64 is_place = uint64{1} << (value_bits - 1);

  [[nodiscard]] LANEFOLD_DEVICE uint64* record_of(int tile) const {
    return first_record_ + int64{tile} * digit_values;
  }

  LANEFOLD_DEVICE void publish(uint64 value) const {
    const uint64 word = tag_ << value_bits | value;
    // The record after a bucket's last whole tile may be the next bucket's first.
    if (!is_last_) atomic_store<1>(record_of(tile_), &word);
  }

  // Sums of integers are exact, so it does not matter how far back the first finished tile is.
  template <int InFlight>
  [[nodiscard]] LANEFOLD_DEVICE uint64 after_earlier_tiles() const {
    uint64 sum = 0;
    for (int tile = tile_ - 1;;) {
      uint64 words[InFlight];
      LANEFOLD_UNROLL
      for (int back = 0; back < InFlight; ++back)
        atomic_load<1>(record_of(larger(tile - back, 0)), words + back);
      LANEFOLD_UNROLL
      for (const uint64 word : words) {
        if (word >> value_bits != tag_) break;
        sum += word & (is_place - 1);
        if ((word & is_place) != 0) return sum;
        --tile;
      }
    }
  }

  uint64* first_record_;
  uint64 tag_;
  uint64 count_;
  uint64 place_ = 0;
  int tile_;
  bool is_last_;
  bool looks_back_;
};

}  // namespace lanefold::detail
