// The items of a piece that one thread holds in registers. Neighbouring threads have neighbouring packets.
#pragma once

#include <lanefold/algorithms/sort/top_k/ranking.hpp>

namespace lanefold::detail {

// Registers cannot be indexed at run time, so each bit of the index halves the choice.
template <class T, int Count>
LANEFOLD_DEVICE T pick(const packet<T, Count>& items, [[maybe_unused]] int index) {
  if constexpr (Count == 1) {
    return items[0];
  } else {
    const auto half = make_packet<T, Count / 2>(
        [&](int pair) { return either((index & 1) != 0, items[2 * pair + 1], items[2 * pair]); });
    return detail::pick(half, index >> 1);
  }
}

// Left alone, the compiler would add the origin to each row's offset, in 64 bits.
template <class In, int Length, int Rows>
LANEFOLD_DEVICE auto load_from(const In& in, packet_rows<Length, Rows> places) {
  if constexpr (is_pointer<In>) {
    const In first = computed_once(in + places.origin);
    places.origin = 0;
    return access::load(first, places);
  } else {
    return access::load(in, places);
  }
}

// A set of the items is a word with a bit for each.
template <class Job, int Count>
class scored_items {
  using Ranking = ranking_of<Job>;
  using score = typename Ranking::score;
  using entry = typename Ranking::entry;

  // A bar cannot tell a packet's items apart, so longer packets would let more sorted or equal items pass.
  static constexpr int length = smaller(access::packets<decltype(Job::in)>().length, smaller(Count, 4));
  static constexpr int rows = Count / length;

 public:
  // `threads` share the piece's items from offset `start` on, and this is number `member` of them. The piece
  // has at least one item. Past its end a thread reads earlier ones again, which keeps branches out from
  // between the loads.
  LANEFOLD_DEVICE scored_items(const Job& job, int64 origin, int count, int start, int member, int threads)
      : ranks_{job.order}, first_(start + member * length), step_(threads * length), count_(count) {
    if (count % length == 0 || count - start >= threads * Count) {
      load<length>(job, origin, (count & -length) - length);
    } else if constexpr (length > 1) {
      load<1>(job, origin, count - 1);
    }
  }

  // The best item, with the offset of its packet, or else `best`, which lies after them all.
  [[nodiscard]] LANEFOLD_DEVICE entry best_with(entry best) const {
    LANEFOLD_UNROLL
    for (int row = rows - 1; row >= 0; --row) {
      const score top = best_of_packet(row);
      const entry of_row{static_cast<uint32>(offset_of(row * length)), top};
      const bool is_as_good = ranks_.reaches(top, best);
      best = either(is_as_good & (offset_of(row * length) < count_), of_row, best);
    }
    return best;
  }

  // Those that are no worse than the bar, if each is given the offset of its packet.
  [[nodiscard]] LANEFOLD_DEVICE uint32 passing(const entry& bar) const {
    uint32 passed = 0;
    LANEFOLD_UNROLL
    for (int item = 0; item < Count; ++item) {
      const entry rounded{static_cast<uint32>(offset_of(item - item % length)), scores_[item]};
      add_if(!ranks_.is_better(bar, rounded), passed, 1U << item);
    }
    return offset_of(Count - 1) < count_ ? passed : passed & within_piece();
  }

  // Takes the first item out of a set.
  [[nodiscard]] LANEFOLD_DEVICE entry take_from(uint32& set) const {
    const int item = first_lane_of(set);
    set &= set - 1;
    return {static_cast<uint32>(offset_of(item)), detail::pick(scores_, item)};
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE score best_of_packet(int row) const {
    score top = scores_[row * length];
    LANEFOLD_UNROLL
    for (int item = row * length + 1; item < (row + 1) * length; ++item)
      top = either(ranks_.beats(scores_[item], top), scores_[item], top);
    return top;
  }

  [[nodiscard]] LANEFOLD_DEVICE int offset_of(uint32 item) const {
    return first_ + static_cast<int>(item / length) * step_ + static_cast<int>(item % length);
  }

  // For a thread whose last item lies past the end.
  [[nodiscard]] LANEFOLD_DEVICE uint32 within_piece() const {
    const int rest = larger(count_ - first_, 0);
    const int whole_rows = rest >> exponent_of(step_);
    return (1U << (whole_rows * length + smaller(rest & (step_ - 1), int{length}))) - 1;
  }

  template <int Length>
  LANEFOLD_DEVICE void load(const Job& job, int64 origin, int last_offset) {
    packet_rows<Length, Count / Length> places{origin, {}, false};
    LANEFOLD_UNROLL
    for (int row = 0; row < Count / Length; ++row)
      places.offsets[row] = smaller(offset_of(row * Length), last_offset);
    const auto packets = load_from(job.in, places);
    LANEFOLD_UNROLL
    for (int item = 0; item < Count; ++item)
      scores_[item] = Ranking::score_of(packets[item / Length][item % Length]);
  }

  Ranking ranks_;
  int first_;
  int step_;
  int count_;
  packet<score, Count> scores_;
};

}  // namespace lanefold::detail
