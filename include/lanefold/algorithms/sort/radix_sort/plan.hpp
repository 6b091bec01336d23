// Decides from a bucket's counts where its items go, and lists its parts as work for later launches.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/bucket_digits.hpp>

namespace lanefold::detail {

template <class Word>
struct digit_tally {
  uint64 count;  // That of this thread's digit.
  word_span<Word> span;
  bool has_twins;
};

template <class Keys, class Values>
class bucket_planner {
  using Key = typename Keys::item;
  using word = radix_word<Key>;

 public:
  LANEFOLD_DEVICE bucket_planner(const radix_order& order, const work_lists& lists, int level,
                                 const radix_bucket& bucket, const bucket_digits<Key>& digits)
      : order_(order), lists_(lists), level_(level), bucket_(bucket), digits_(digits) {}

  // Every thread must call it.
  LANEFOLD_DEVICE void plan(const digit_tally<word>& tally, radix_bucket& listed) const {
    if (!is_worth_moving(tally.span)) return stay(tally.span);

    const bool ends_word = has_digit_for_each_word(tally.span);
    const bool is_last = ends_word && !has_lower_word();
    const sort_place target = place_after(bucket_.place);
    const bool moves_to_output = is_last && target == sort_place::primary;
    if (thread_index() == 0) {
      listed.target = moves_to_output ? sort_place::output : target;
      listed.needs_order = tally.has_twins || order_.end - order_.begin < key_bits<Key>();
    }

    const index_range part = part_of_thread(static_cast<int64>(tally.count));
    lists_.records(bucket_)[thread_index()] = static_cast<uint64>(part.first);
    if (!is_last) {
      const index_range shared = share_tiles(part);
      const bool needs_bounds = shared.end - shared.first > lists_.shape().items() && !ends_word;
      lists_.add(shared, target, needs_bounds ? bounds_of_part(tally.span) : next_word(), level_ + 1);
    } else if (!moves_to_output) {
      finish(target);
    }
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE index_range items() const {
    return {bucket_.first, bucket_.first + bucket_.count};
  }

  [[nodiscard]] LANEFOLD_DEVICE bool has_lower_word() const {
    return bucket_.word > key_word<Key>::index_of(order_.begin);
  }

  [[nodiscard]] LANEFOLD_DEVICE key_bounds next_word() const {
    const int index = larger(bucket_.word - 1, 0);
    return {0, key_word<Key>(order_, index).largest(), index};
  }

  // A segment may have few of the sample's digits. It then does better with bounds of its own.
  [[nodiscard]] LANEFOLD_DEVICE bool is_worth_moving(word_span<word> span) const {
    const uint32 fewest_digits = level_ == 0 ? 16 : 1;
    return digits_.of_word(span.high) - digits_.of_word(span.low) >= fewest_digits;
  }

  [[nodiscard]] LANEFOLD_DEVICE bool has_digit_for_each_word(word_span<word> span) const {
    const word_span<word> scaled = digits_.span();
    const int ignored_bits = larger(order_.begin - bucket_.word * key_word<Key>::bits, 0);
    return !digits_.is_uneven() && span.low >= scaled.low && span.high <= scaled.high &&
           bit_width(scaled.width()) <= ignored_bits + digit_bits;
  }

  // The next level counts the same items again, unless they are all equal.
  LANEFOLD_DEVICE void stay(word_span<word> span) const {
    if (span.width() == 0 && !has_lower_word()) return finish(bucket_.place);
    const key_bounds own{span.low, span.high, bucket_.word};
    if (thread_index() == 0)
      lists_.add(items(), bucket_.place, span.width() == 0 ? next_word() : own, level_ + 1);
  }

  LANEFOLD_DEVICE void finish(sort_place place) const {
    constexpr bool primary_is_output = Keys::scratch_buffers < 2 && Values::scratch_buffers < 2;
    if (place == sort_place::primary && primary_is_output) return;
    if (warp_index() == 0) lists_.add_copies(items(), place);
  }

  [[nodiscard]] LANEFOLD_DEVICE index_range part_of_thread(int64 count) const {
    const partial<int64> before =
        scan_all_threads(count, [](int64 a, int64 b) { return a + b; }, scan_memory(2)).before;
    const int64 first = bucket_.first + (before.exists ? before.value : 0);
    return {first, first + count};
  }

  // The lowest and the highest word that have this thread's digit.
  [[nodiscard]] LANEFOLD_DEVICE key_bounds bounds_of_part(word_span<word> span) const {
    const auto digit = static_cast<uint32>(thread_index());
    const word low =
        partition_point(span.low, span.high, [&](word bits) { return digits_.of_word(bits) < digit; });
    const word high =
        partition_point(low, span.high, [&](word bits) { return digits_.of_word(bits + 1) <= digit; });
    return {low, high, bucket_.word};
  }

  // Short parts that are neighbours share a tile. Each digit finds how far a tile would reach that began with
  // it, and one thread follows that chain. Gives all of their items to the first of them, and none to the
  // others.
  [[nodiscard]] LANEFOLD_DEVICE index_range share_tiles(index_range part) const {
    auto* const ends = reinterpret_cast<int64*>(digit_table());
    auto* const reaches = reinterpret_cast<int*>(staging_memory());
    constexpr int begins_tile = -1;
    ends[thread_index()] = part.end;
    sync_block();
    const int64 limit = part.first + lists_.shared_tile_items();
    const int reach =
        partition_point(thread_index() + 1, digit_values, [&](int digit) { return ends[digit] <= limit; });
    reaches[thread_index()] = reach;
    sync_block();
    for (int digit = 0; thread_index() == 0 && digit < digit_values;) {
      const int next = reaches[digit];
      reaches[digit] = begins_tile;
      digit = next;
    }
    sync_block();
    return {part.first, reaches[thread_index()] == begins_tile ? ends[reach - 1] : part.first};
  }

  radix_order order_;
  const work_lists& lists_;
  int level_;
  const radix_bucket& bucket_;
  const bucket_digits<Key>& digits_;
};

}  // namespace lanefold::detail
