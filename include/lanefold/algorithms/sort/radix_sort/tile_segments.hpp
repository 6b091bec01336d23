// The segments of a tile that is sorted on chip. Each kind gives the segment around a position. Past the
// tile's items, each position is a segment by itself.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/work_lists.hpp>
#include <lanefold/collectives/block_words.hpp>

namespace lanefold::detail {

struct tile_segment {
  uint32 first;
  uint32 length;
};

class one_tile_segment {
 public:
  LANEFOLD_DEVICE explicit one_tile_segment(int count) : count_(static_cast<uint32>(count)) {}

  [[nodiscard]] static LANEFOLD_DEVICE bool are_several() { return false; }
  [[nodiscard]] LANEFOLD_DEVICE uint32 longest() const { return count_; }

  [[nodiscard]] LANEFOLD_DEVICE tile_segment around(uint32 position) const {
    return position < count_ ? tile_segment{0, count_} : tile_segment{position, 1};
  }

 private:
  uint32 count_;
};

class equal_tile_segments {
 public:
  LANEFOLD_DEVICE equal_tile_segments(int count, int64 length)
      : count_(static_cast<uint32>(count)),
        length_(static_cast<uint32>(smaller<int64>(length, count))),
        reciprocal_(divide_up(1U << 31, length_)) {}

  [[nodiscard]] LANEFOLD_DEVICE bool are_several() const { return length_ < count_; }
  [[nodiscard]] LANEFOLD_DEVICE uint32 longest() const { return length_; }

  [[nodiscard]] LANEFOLD_DEVICE tile_segment around(uint32 position) const {
    const uint32 first = multiply_high(2 * position, reciprocal_) * length_;
    return position < count_ ? tile_segment{first, smaller(length_, count_ - first)}
                             : tile_segment{position, 1};
  }

 private:
  uint32 count_;
  uint32 length_;
  uint32 reciprocal_;
};

// A bit for each position says whether a segment begins there. Each word of those also knows the nearest
// beginnings before and after it.
class ragged_tile_segments {
 public:
  // Every thread must call it.
  template <class Borders>
  LANEFOLD_DEVICE ragged_tile_segments(const Borders& borders, const tile_task& task) {
    const auto position_of = [&](int64 item) {
      return static_cast<int>(clamped<int64>(item - task.first, 0, task.count));
    };
    const int word = thread_index();
    heads()[word] = bits_below(position_of(borders.items.first) + 1, word) |
                    ~bits_below(position_of(borders.items.end), word);
    sync_block();
    int longest = 1;
    for (int64 segment = task.segments.first + thread_index();
         segment < smaller(task.segments.end, borders.segment_count); segment += digit_values) {
      const int position = position_of(borders.begin_of(segment));
      atomic_or(heads() + position / word_bits, 1U << position % word_bits);
      const int end = position_of(borders.begin_of(segment + 1));
      if (is_gap(borders, segment)) {
        set_heads(position, end);
      } else {
        longest = larger(longest, end - position);
      }
    }
    const block_maximum<uint32> longest_of_all(static_cast<uint32>(longest), scan_memory(2));
    sync_block();
    longest_ = longest_of_all.after_barrier();
    find_neighbours();
    are_several_ = around(0).length < static_cast<uint32>(task.count);
  }

  [[nodiscard]] LANEFOLD_DEVICE bool are_several() const { return are_several_; }
  // This holds where there are several.
  [[nodiscard]] LANEFOLD_DEVICE uint32 longest() const { return longest_; }

  [[nodiscard]] static LANEFOLD_DEVICE tile_segment around(uint32 position) {
    const uint32 word = position / word_bits;
    const uint32 later = ~1U << position % word_bits;
    const uint32 bits = heads()[word];
    const neighbours outside = neighbours_of_words()[word];
    const uint32 first = (bits & ~later) != 0 ? last_head(word, bits & ~later) : outside.before;
    const uint32 end = (bits & later) != 0 ? first_head(word, bits & later) : outside.after;
    return {first, end - first};
  }

 private:
  static constexpr int word_bits = 32;

  struct alignas(4) neighbours {
    uint16 before;
    uint16 after;
  };

  static LANEFOLD_DEVICE uint32* heads() { return reinterpret_cast<uint32*>(digit_table()); }
  static LANEFOLD_DEVICE neighbours* neighbours_of_words() {
    return reinterpret_cast<neighbours*>(heads() + digit_values);
  }

  static LANEFOLD_DEVICE uint32 bits_below(int position, int word) {
    const int bit = position - word * word_bits;
    return bit >= word_bits ? ~0U : (1U << larger(bit, 0)) - 1;
  }

  static LANEFOLD_DEVICE void set_heads(int first, int end) {
    for (int word = first / word_bits; word * word_bits < end; ++word)
      atomic_or(heads() + word, bits_below(end, word) & ~bits_below(first, word));
  }

  static LANEFOLD_DEVICE uint32 first_head(uint32 word, uint32 bits) {
    return word * word_bits + static_cast<uint32>(first_lane_of(bits));
  }
  static LANEFOLD_DEVICE uint32 last_head(uint32 word, uint32 bits) {
    return word * word_bits + static_cast<uint32>(bit_width(bits)) - 1;
  }

  // One scan runs through the words in both directions. The first word and the last have a head.
  static LANEFOLD_DEVICE void find_neighbours() {
    const auto rising = static_cast<uint32>(thread_index());
    const uint32 falling = digit_values - 1 - rising;
    const neighbours mine{
        static_cast<uint16>(heads()[rising] != 0 ? last_head(rising, heads()[rising]) : 0),
        static_cast<uint16>(heads()[falling] != 0 ? first_head(falling, heads()[falling]) : 0xffff)};
    const auto nearer = [](neighbours a, neighbours b) {
      return neighbours{larger(a.before, b.before), smaller(a.after, b.after)};
    };
    const partial<neighbours> found = scan_all_threads(mine, nearer, scan_memory(3)).before;
    neighbours_of_words()[rising].before = found.exists ? found.value.before : 0;
    neighbours_of_words()[falling].after = found.exists ? found.value.after : 0;
    sync_block();
  }

  bool are_several_ = false;
  uint32 longest_ = 0;
};

// Every thread must call it.
template <class Segments>
LANEFOLD_DEVICE auto segments_of_tile([[maybe_unused]] const Segments& segments, const tile_task& task,
                                      [[maybe_unused]] int64 item_count) {
  if constexpr (is_same<Segments, whole_input>) {
    return one_tile_segment(task.count);
  } else if constexpr (has_fixed_length<Segments>) {
    return equal_tile_segments(task.count, segments.length);
  } else {
    return ragged_tile_segments(borders_of<in_kernel>(segments, item_count), task);
  }
}

}  // namespace lanefold::detail
