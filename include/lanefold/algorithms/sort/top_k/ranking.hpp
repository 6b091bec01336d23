// How a top-k's kernel compares items. Offsets break ties, so no two items are equal, and the order in which
// threads find them has no say.
#pragma once

#include <lanefold/algorithms/sort/top_k/job.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

template <class Score>
struct candidate {
  static constexpr uint32 no_offset = ~0U;

  uint32 offset;  // It counts from the piece's begin.
  Score score;

  // It is worse than every item, and as a bar it lets all of them pass.
  static LANEFOLD_DEVICE candidate none() {
    candidate nothing{no_offset, {}};
    LANEFOLD_UNROLL
    for (uint32& word : nothing.score.words) word = ~0U;
    nothing.score.words[Score::word_count - 1] >>= 1;  // As a signed integer, it is now the highest.
    return nothing;
  }

  [[nodiscard]] LANEFOLD_DEVICE bool exists() const { return offset != no_offset; }
};

// A conditional between two structs would choose an address, and so force both out of registers.
template <class T>
LANEFOLD_DEVICE T either(bool takes_first, const T& first, const T& second) {
  const auto of_first = to_raw(first);
  auto bits = to_raw(second);
  LANEFOLD_UNROLL
  for (int word = 0; word < bits.word_count; ++word) {
    const uint32 if_first = of_first.words[word];
    const uint32 otherwise = bits.words[word];
    bits.words[word] = takes_first ? if_first : otherwise;
  }
  return from_raw<T>(bits);
}

LANEFOLD_DEVICE int exponent_of(int power_of_two) {
  return count_bits(static_cast<uint32>(power_of_two - 1));
}

// Under most orders a key is its own score.
template <class Key, class Order>
struct ranking {
  using score = raw<sizeof(Key)>;
  using entry = candidate<score>;
  static constexpr bool is_cheap = false;

  const Order& order;

  static LANEFOLD_DEVICE score score_of(const Key& key) { return to_raw(key); }
  static LANEFOLD_DEVICE bool tells_key(const score&) { return true; }
  static LANEFOLD_DEVICE Key key_of(const score& bits) { return from_raw<Key>(bits); }

  [[nodiscard]] LANEFOLD_DEVICE bool beats(const score& a, const score& b) const {
    return goes_before<in_kernel>(order, key_of(a), key_of(b));
  }

  [[nodiscard]] LANEFOLD_DEVICE bool reaches(const score& a, const entry& b) const {
    return !b.exists() || !beats(b.score, a);
  }

  // One call of the order decides, since the earlier of the two only has to be no worse.
  [[nodiscard]] LANEFOLD_DEVICE bool is_better(const entry& a, const entry& b) const {
    const bool a_is_earlier = a.offset < b.offset;
    if (!a.exists() || !b.exists()) return a_is_earlier;
    const score later = either(a_is_earlier, b.score, a.score);
    const score earlier = either(a_is_earlier, a.score, b.score);
    return beats(later, earlier) != a_is_earlier;
  }
};

// Under a built-in order, a real number's score is a signed integer, and the lowest is the best.
template <class Key, class Order>
  requires has_scores<Key, Order>
struct ranking<Key, Order> {
  using word = radix_word<Key>;
  using number = conditional<sizeof(word) == 8, int64, int32>;
  using score = raw<sizeof(word)>;
  using entry = candidate<score>;
  static constexpr bool is_cheap = true;

  const Order& order;

  static LANEFOLD_DEVICE score score_of(const Key& key) {
    if constexpr (fits_float) {
      return to_raw(turned(signed_magnitude(detail::convert<float>(key))));
    } else {
      return to_raw(turned(static_cast<number>(ordered_bits(key) ^ top_bit)));
    }
  }

  // A score has lost the sign of a zero, and all of a NaN.
  static LANEFOLD_DEVICE bool tells_key(const score& bits) {
    const number rising = turned(from_raw<number>(bits));
    return is_integer<Key> || (rising != 0 && rising != static_cast<number>(top_bit - 1));
  }

  static LANEFOLD_DEVICE Key key_of(const score& bits) {
    const auto rising = static_cast<word>(turned(from_raw<number>(bits)));
    if constexpr (is_integer<Key>) {
      return static_cast<Key>(rising ^ top_bit ^ ordered_bits(Key{0}));
    } else {
      using wide = conditional<fits_float, float, double>;
      const word negative = top_bit - rising - (fits_float ? 0 : 1);
      return detail::convert<Key>(detail::bit_cast<wide>(rising < top_bit ? rising : negative));
    }
  }

  [[nodiscard]] LANEFOLD_DEVICE bool beats(const score& a, const score& b) const {
    return from_raw<number>(a) < from_raw<number>(b);
  }

  [[nodiscard]] LANEFOLD_DEVICE bool reaches(const score& a, const entry& b) const {
    return !beats(b.score, a);
  }

  [[nodiscard]] LANEFOLD_DEVICE bool is_better(const entry& a, const entry& b) const {
    if constexpr (sizeof(entry) == sizeof(int64)) {
      return detail::bit_cast<int64>(a) < detail::bit_cast<int64>(b);
    } else {
      return a.offset < b.offset ? !beats(b.score, a.score) : beats(a.score, b.score);
    }
  }

 private:
  static constexpr bool fits_float = !is_integer<Key> && sizeof(Key) <= sizeof(float);
  static constexpr word top_bit = word{1} << (8 * sizeof(word) - 1);

  // Between a number that rises with the key and its score, in either direction.
  static LANEFOLD_DEVICE number turned(number value) {
    if constexpr (is_same<Order, less>) return value;
    return is_integer<Key> ? ~value : -value;
  }
};

template <class Job>
using ranking_of = ranking<typename Job::key, decltype(Job::order)>;

// The key of a candidate of the piece that begins at item `first`.
template <class Job, class Entry>
LANEFOLD_DEVICE typename Job::key key_of_candidate(const Job& job, int64 first, const Entry& item) {
  if (ranking_of<Job>::tells_key(item.score)) return ranking_of<Job>::key_of(item.score);
  return access::load_item(job.in, first + item.offset);
}

// A bitonic network that sorts each group of `lanes` neighbouring lanes, the best first. It takes
// candidates, or scores as numbers. Every lane must call it.
template <class Ranking, class Item>
LANEFOLD_DEVICE Item sort_lanes(const Ranking& ranks, Item mine, int lanes) {
  const auto exchange = [&](int half, int distance) {
    const Item other = butterfly(mine, distance == half ? 2 * half - 1 : distance);
    const bool keeps_worse = (thread_index() & distance) != 0;
    if constexpr (is_integer<Item>) {
      mine = keeps_worse ? larger(mine, other) : smaller(mine, other);
    } else {
      mine = either(ranks.is_better(other, mine) != keeps_worse, other, mine);
    }
  };
  if constexpr (Ranking::is_cheap) {
    LANEFOLD_UNROLL
    for (int level = 0; level < 5; ++level) {
      if (1 << level >= lanes) break;
      LANEFOLD_UNROLL
      for (int step = level; step >= 0; --step) exchange(1 << level, 1 << step);
    }
  } else {
    LANEFOLD_KEEP_ROLLED
    for (int half = 1; half < lanes; half *= 2) {
      LANEFOLD_KEEP_ROLLED
      for (int distance = half; distance > 0; distance /= 2) exchange(half, distance);
    }
  }
  return mine;
}

}  // namespace lanefold::detail
