// A block's sums in shared memory. They are integers, so the order of the atomics cannot show in them.
//
// A sum of floats is a fixed-point number of three limbs, which is exact for the items within a window of
// exponents. The block goes through its items once for each window that they reach, which is mostly one. So a
// group of tiny items loses nothing beside one of huge items.
#pragma once

#include <lanefold/algorithms/group/sums/job.hpp>
#include <lanefold/collectives/block_words.hpp>

namespace lanefold::detail {

// Exponents are biased, as in a float's bits. The windows lie side by side, and are numbered from the lowest.
class exponent_windows {
 public:
  // A significand that is shifted by less than this fits two limbs, with its sign.
  static constexpr int width = 40;
  static constexpr int likeliest = 7;
  static constexpr int not_finite = 255;

  // The likeliest window reaches a little above the largest exponent of a sample.
  LANEFOLD_DEVICE explicit exponent_windows(int sampled) : origin_(sampled + 6 - (likeliest + 1) * width) {}

  [[nodiscard]] LANEFOLD_DEVICE int lowest_of(int window) const { return origin_ + window * width; }
  [[nodiscard]] LANEFOLD_DEVICE int around(int exponent) const { return (exponent - origin_) / width; }

  static LANEFOLD_DEVICE int exponent_of(float item) {
    return static_cast<int>(detail::bit_cast<uint32>(item) >> 23 & 255);
  }

 private:
  int origin_;
};

template <class T>
class sum_table {
  static constexpr int slots = bucket_groups;
  static constexpr int mark_words = slots / 32;
  enum mark : int { has_positive_infinity, has_negative_infinity, has_members };

  // The middle limb starts halfway, so that a sum which changes its sign carries nothing into the top one.
  static constexpr uint32 halfway = is_integer<T> ? 0 : 1U << 31;

 public:
  // If it `notes_members`, it also learns which groups have any item.
  LANEFOLD_DEVICE sum_table(int groups, exponent_windows windows, bool notes_members)
      : groups_(groups), notes_members_(notes_members), windows_(windows) {
    // Few groups have a slot for each lane, which avoids bank conflicts.
    while (copies_ > 1 && groups * copies_ > slots) copies_ /= 2;
  }

  // Every thread must call it. for_each(add) calls add(group, addend) for this thread's items, and `sums`
  // gets those of the groups.
  template <class Items>
  LANEFOLD_DEVICE void add_up(const Items& for_each, wide_sum<T>* sums) {
    uint32 done = 0;
    LANEFOLD_KEEP_ROLLED
    for (uint32 waiting = 1U << exponent_windows::likeliest; waiting != 0;) {
      const int window = first_lane_of(waiting);
      start(window);
      for_each([&](uint32 group, addend<T> item) { add(group, item); });
      if (missed_ != 0) atomic_or(missed_by_block(), missed_);
      sync_block();
      for (int group = thread_index(); group < groups_; group += max_block_threads)
        sums[group] = (done == 0 ? 0 : sums[group]) + sum_of(group);
      done |= 1U << window;
      waiting = *missed_by_block() & ~done;
      sync_block();
    }
  }

  [[nodiscard]] LANEFOLD_DEVICE bool has_items(int group) const { return is_marked(has_members, group); }

 private:
  static LANEFOLD_DEVICE uint32* missed_by_block() {
    return reinterpret_cast<uint32*>(shared_memory() + sum_layout::fold_bytes) - 1;
  }
  static LANEFOLD_DEVICE uint32* limb(int which) {
    return reinterpret_cast<uint32*>(shared_memory() + sum_layout::fold_bytes) + which * slots;
  }
  static LANEFOLD_DEVICE uint32* marks(mark which) { return limb(3) + which * mark_words; }

  // Neighbouring groups have their marks in different banks.
  static LANEFOLD_DEVICE void set_mark(mark which, uint32 group) {
    atomic_or(marks(which) + group % mark_words, 1U << group / mark_words);
  }
  static LANEFOLD_DEVICE bool is_marked(mark which, int group) {
    return (marks(which)[group % mark_words] >> group / mark_words & 1) != 0;
  }

  LANEFOLD_DEVICE void start(int window) {
    lowest_ = windows_.lowest_of(window);
    width_ =
        static_cast<uint32>(clamped(exponent_windows::not_finite - lowest_, 0, int{exponent_windows::width}));
    for (int slot = thread_index(); slot < groups_ * copies_; slot += max_block_threads) {
      limb(0)[slot] = limb(2)[slot] = 0;
      limb(1)[slot] = halfway;
    }
    for (int word = thread_index(); word < 3 * mark_words; word += max_block_threads) limb(3)[word] = 0;
    if (thread_index() == 0) *missed_by_block() = 0;
    sync_block();
  }

  LANEFOLD_DEVICE void add(uint32 group, addend<T> item) {
    const uint32 slot = group * copies_ + (lane_index() & (copies_ - 1));
    if (notes_members_) set_mark(has_members, group);
    if constexpr (is_same<addend<T>, uint32>) {
      atomic_add(limb(0) + slot, item);
    } else if constexpr (is_same<addend<T>, uint64>) {
      if (const uint32 high = add_to_lowest(slot, item); high != 0) atomic_add(limb(1) + slot, high);
    } else {
      add_float(group, slot, item);
    }
  }

  // Gives what is left for the next limb.
  static LANEFOLD_DEVICE uint32 add_to_lowest(uint32 slot, uint64 number) {
    return static_cast<uint32>((number + atomic_add(limb(0) + slot, static_cast<uint32>(number))) >> 32);
  }

  LANEFOLD_DEVICE void add_float(uint32 group, uint32 slot, float item) {
    const auto bits = detail::bit_cast<int32>(item);
    const int exponent = larger(exponent_windows::exponent_of(item), 1);
    const int significand = (bits & 0x7fff'ffff) - ((exponent - 1) << 23);
    if (const auto shift = static_cast<uint32>(exponent - lowest_); shift < width_) {
      const auto number = static_cast<uint64>(int64{bits < 0 ? -significand : significand}) << shift;
      const uint32 middle = add_to_lowest(slot, number);
      const int64 carry = (int64{static_cast<int32>(middle)} + atomic_add(limb(1) + slot, middle)) >> 32;
      if (carry != 0) atomic_add(limb(2) + slot, static_cast<uint32>(carry));
    } else if (exponent == exponent_windows::not_finite) {
      // A NaN counts as both infinities.
      const bool is_nan = significand != 1 << 23;
      if (is_nan || bits >= 0) set_mark(has_positive_infinity, group);
      if (is_nan || bits < 0) set_mark(has_negative_infinity, group);
    } else if (significand != 0) {
      missed_ |= 1U << windows_.around(exponent);
    }
  }

  [[nodiscard]] LANEFOLD_DEVICE wide_sum<T> sum_of(int group) const {
    // The copies are added exactly too. Each thread starts from another, which avoids bank conflicts.
    uint64 low = 0;
    uint32 top = 0;
    LANEFOLD_KEEP_ROLLED
    for (int copy = 0; copy < copies_; ++copy) {
      const int slot = group * copies_ + ((group + copy) & (copies_ - 1));
      const auto more = static_cast<int64>(uint64{limb(1)[slot] ^ halfway} << 32 | limb(0)[slot]);
      low += static_cast<uint64>(more);
      top += limb(2)[slot] + (low < static_cast<uint64>(more) ? 1 : 0) - (more < 0 ? 1 : 0);
    }
    if constexpr (is_integer<T>) {
      return low;
    } else {
      const double infinity = extreme_number<float>(true);
      const bool rises = is_marked(has_positive_infinity, group);
      const bool falls = is_marked(has_negative_infinity, group);
      if (rises || falls) return (rises ? infinity : 0) - (falls ? infinity : 0);
      // With a signed lower part, the two cannot cancel.
      const auto upper = static_cast<int32>(top + (low >> 63));
      const auto unit = detail::bit_cast<double>(static_cast<uint64>(1023 - 150 + lowest_) << 52);
      return (upper * 0x1p64 + static_cast<double>(static_cast<int64>(low))) * unit;
    }
  }

  int groups_;
  bool notes_members_;
  int copies_ = warp_lanes;
  exponent_windows windows_;
  int lowest_ = 0;  // These two are the current window's.
  uint32 width_ = 0;
  uint32 missed_ = 0;  // A bit for each window in which this thread has met an item at another's turn.
};

}  // namespace lanefold::detail
