// The items that may still be among a piece's best k, in shared memory. When it overflows, the block sorts it
// and keeps k. The last of those is the bar, which later items must beat, so ever fewer get in.
#pragma once

#include <lanefold/algorithms/sort/top_k/job.hpp>
#include <lanefold/collectives/staging.hpp>

namespace lanefold::detail {

// Offsets break ties, so the order in which candidates arrive has no say.
template <class Key>
struct candidate {
  Key key;
  uint32 offset;  // It counts from the piece's begin.
};

// Every thread must make the calls that change it. A piece needs a capacity above k, or one that holds it
// all.
template <class Key, class Order>
class candidates {
 public:
  static constexpr int rows = top_k_rows(sizeof(Key));

  LANEFOLD_DEVICE candidates(const Order& order, int64 k, int capacity)
      : order_(order), k_(static_cast<int>(smaller<int64>(k, capacity))), capacity_(capacity) {
    if (thread_index() == 0) *shared_count() = 0;
    sync_block();
  }

  // Row r of a thread is the item at `first + r * block_threads()`, if it has a bit in `waiting`.
  LANEFOLD_DEVICE void offer(const packet<Key, rows>& items, uint32 first, uint32 waiting) {
    // The threads' best items give a high bar at once, and spare the others a sort.
    bool is_seeding = count_ == 0 && 2 * k_ <= block_threads();
    LANEFOLD_KEEP_ROLLED
    for (;; is_seeding = false) {
      if (has_bar_) waiting &= rows_above_bar(items, first);
      waiting &= ~append(items, first, is_seeding ? waiting & best_row(items, waiting) : waiting);
      sync_block();
      count_ = static_cast<int>(*shared_count());
      sync_block();
      if (count_ <= capacity_ && !is_seeding) return;
      keep_best();
    }
  }

  // Afterwards they are sorted, and there are at most k.
  LANEFOLD_DEVICE void keep_best() {
    if (count_ == sorted_count_) return;
    sort(smaller(count_, capacity_));
    sorted_count_ = count_ = smaller(count_, k_);
    has_bar_ = count_ == k_;
    bar_bits_ = to_raw(keys().get(count_ - 1));
    bar_offset_ = offsets().get(count_ - 1);
    if (thread_index() == 0) *shared_count() = static_cast<uint32>(count_);
    sync_block();
  }

  [[nodiscard]] LANEFOLD_DEVICE int count() const { return count_; }

  [[nodiscard]] LANEFOLD_DEVICE candidate<Key> at(int place) const {
    return {keys().get(place), offsets().get(place)};
  }

 private:
  [[nodiscard]] static LANEFOLD_DEVICE uint32* shared_count() {
    return reinterpret_cast<uint32*>(shared_memory());
  }
  [[nodiscard]] static LANEFOLD_DEVICE staged_items<uint32> offsets() {
    return staged_items<uint32>(shared_memory() + candidate_count_bytes);
  }
  [[nodiscard]] LANEFOLD_DEVICE staged_items<Key> keys() const {
    return staged_items<Key>(shared_memory() + candidate_count_bytes + capacity_ * sizeof(uint32));
  }

  [[nodiscard]] static LANEFOLD_DEVICE candidate<Key> in_row(const packet<Key, rows>& items, uint32 first,
                                                             int row) {
    return {items[row], first + static_cast<uint32>(row * block_threads())};
  }

  LANEFOLD_DEVICE void set(int place, const candidate<Key>& item) const {
    keys().set(place, item.key);
    offsets().set(place, item.offset);
  }

  // One call of the order decides, since the earlier of the two only has to be no worse.
  [[nodiscard]] LANEFOLD_DEVICE bool is_better(const candidate<Key>& a, const candidate<Key>& b) const {
    const bool a_is_earlier = a.offset < b.offset;
    const Key later = a_is_earlier ? Key(b.key) : Key(a.key);
    const Key earlier = a_is_earlier ? Key(a.key) : Key(b.key);
    return goes_before<in_kernel>(order_, later, earlier) != a_is_earlier;
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 rows_above_bar(const packet<Key, rows>& items, uint32 first) const {
    const candidate<Key> bar{from_raw<Key>(bar_bits_), bar_offset_};
    uint32 above = 0;
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) above |= is_better(in_row(items, first, row), bar) ? 1U << row : 0;
    return above;
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 best_row(const packet<Key, rows>& items, uint32 among) const {
    auto best = to_raw(items[0]);
    uint32 found = 1;
    LANEFOLD_UNROLL
    for (int row = 1; row < rows; ++row) {
      if ((among >> row & 1) == 0 || !goes_before<in_kernel>(order_, items[row], from_raw<Key>(best)))
        continue;
      best = to_raw(items[row]);
      found = 1U << row;
    }
    return found;
  }

  // Gives the rows for which there was room.
  [[nodiscard]] LANEFOLD_DEVICE uint32 append(const packet<Key, rows>& items, uint32 first,
                                              uint32 wanted) const {
    if (wanted == 0) return 0;
    auto place = static_cast<int>(atomic_add(shared_count(), static_cast<uint32>(count_bits(wanted))));
    uint32 appended = 0;
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      if ((wanted >> row & 1) == 0 || place >= capacity_) continue;
      set(place++, in_row(items, first, row));
      appended |= 1U << row;
    }
    return appended;
  }

  // A bitonic network whose comparators all point one way, so that it needs no padding.
  LANEFOLD_DEVICE void sort(int count) const {
    LANEFOLD_KEEP_ROLLED
    for (int half = 1; half < count; half *= 2) {
      LANEFOLD_KEEP_ROLLED
      for (int distance = half; distance > 0; distance /= 2) {
        compare_pairs(count, distance, distance == half ? 2 * half - 1 : distance);
        sync_block();
      }
    }
  }

  // Each place without the bit `distance` meets the one that differs from it in `partner_bits`.
  LANEFOLD_DEVICE void compare_pairs(int count, int distance, int partner_bits) const {
    LANEFOLD_KEEP_ROLLED
    for (int pair = thread_index();; pair += block_threads()) {
      const int low = 2 * pair - (pair & (distance - 1));
      if (low >= count) return;
      const int high = low ^ partner_bits;
      if (high >= count) continue;
      const candidate<Key> at_low = at(low);
      const candidate<Key> at_high = at(high);
      if (!is_better(at_high, at_low)) continue;
      set(low, at_high);
      set(high, at_low);
    }
  }

  const Order& order_;
  int k_;
  int capacity_;
  int count_ = 0;  // It counts those that found no room too.
  int sorted_count_ = 0;
  bool has_bar_ = false;
  raw<sizeof(Key)> bar_bits_{};
  uint32 bar_offset_ = 0;
};

}  // namespace lanefold::detail
