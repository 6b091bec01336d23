// Decides from a bucket's counts where its items go, and lists its parts as work for later launches.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/varying_bits.hpp>
#include <lanefold/algorithms/sort/radix_sort/work_lists.hpp>

namespace lanefold::detail {

template <class Word>
struct digit_tally {
  uint64 count;  // That of this thread's digit.
  seen_bits<Word> seen;
  bool has_twins;
};

template <class Keys, class Values>
class bucket_planner {
  using Key = typename Keys::item;
  using word = radix_word<Key>;

 public:
  LANEFOLD_DEVICE bucket_planner(const radix_order& order, const work_lists& lists, int level,
                                 const radix_bucket& bucket)
      : order_(order), lists_(lists), level_(level), bucket_(bucket), digit_(order, bucket.top) {}

  // Every thread must call it.
  LANEFOLD_DEVICE void plan(const digit_tally<word>& tally, radix_bucket& listed) const {
    const int top = top_of(tally.seen.varying());
    const word lower_bits = tally.seen.varying() & key_window<Key>::bits_below(digit_.shift);
    const bool has_wrong_digit = top > bucket_.top || lower_bits == tally.seen.varying();
    if (has_wrong_digit) return stay(top);

    const int next_top = top_of(lower_bits);
    const bool is_last = next_top <= order_.begin;
    const sort_place target = place_after(bucket_.place);
    const bool moves_to_output = is_last && target == sort_place::primary;
    if (thread_index() == 0) {
      listed.moves = true;
      listed.needs_order = tally.has_twins || order_.end - order_.begin < key_bits<Key>();
      listed.moves_to_output = moves_to_output;
    }

    const auto count = static_cast<int64>(tally.count);
    const int64 first = bucket_.first + sum_of_earlier_threads(count, scan_memory(2));
    lists_.records(bucket_.first)[thread_index()] = static_cast<uint64>(first);
    if (!is_last) return list_parts({first, first + count}, target, next_top);
    if (!moves_to_output) finish(target);
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE index_range items() const {
    return {bucket_.first, bucket_.first + bucket_.count};
  }

  // Nothing is known of the bits below the window.
  [[nodiscard]] LANEFOLD_DEVICE int top_of(word varying) const {
    return digit_.window.low() + bit_width(varying);
  }

  // The next level counts the same items again, unless they are all equal.
  LANEFOLD_DEVICE void stay(int top) const {
    if (top <= order_.begin) return finish(bucket_.place);
    if (thread_index() == 0) lists_.add(items(), bucket_.place, top, level_ + 1);
  }

  LANEFOLD_DEVICE void finish(sort_place place) const {
    constexpr bool primary_is_output = Keys::scratch_buffers < 2 && Values::scratch_buffers < 2;
    if (place == sort_place::primary && primary_is_output) return;
    if (warp_index() == 0) lists_.add_copies(items(), place);
  }

  // Short parts that are neighbours share a tile. Each digit finds how far a tile would reach that began with
  // it, and one thread follows that chain.
  LANEFOLD_DEVICE void list_parts(index_range mine, sort_place place, int top) const {
    auto* const ends = reinterpret_cast<int64*>(digit_table());
    uint32* const reaches = thread_words();
    constexpr uint32 begins_tile = 1U << 31;
    ends[thread_index()] = mine.end;
    sync_block();
    const int64 limit = mine.first + lists_.layout().tile.shared_tile_items(lists_.layout().count);
    const int reach =
        partition_point(thread_index() + 1, digit_values, [&](int digit) { return ends[digit] <= limit; });
    reaches[thread_index()] = static_cast<uint32>(reach);
    sync_block();
    for (uint32 digit = 0; thread_index() == 0 && digit < digit_values;) {
      const uint32 next = reaches[digit];
      reaches[digit] = begins_tile;
      digit = next;
    }
    sync_block();
    if (reaches[thread_index()] == begins_tile) lists_.add({mine.first, ends[reach - 1]}, place, top, level_ + 1);
  }

  radix_order order_;
  const work_lists& lists_;
  int level_;
  const radix_bucket& bucket_;
  radix_digit<Key> digit_;
};

}  // namespace lanefold::detail
