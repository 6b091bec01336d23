#pragma once

#include <lanefold/core/divisor.hpp>
#include <lanefold/iterators/adaptor.hpp>

namespace lanefold::detail {

// Items move by `distance` places within each run of `period` items.
struct shift {
  int64 distance;
  int64 period;
  divisor by_period;

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 place_of(int64 index) const {
    return index - by_period.quotient_of(index) * period;
  }

  // Whether `count` places from this one on lie in one run, and all get an item.
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool fills(int64 place, int64 count = 1) const {
    return place >= distance && place + count <= period + smaller<int64>(distance, 0);
  }
};

// Reads base[i - distance], or zero where that lies in another run. Only run-time plans make one.
template <class Base>
class shifted_iterator
    : public iterator_adaptor<shifted_iterator<Base>, Base, value_of<Base>, value_of<Base>> {
  using item = value_of<Base>;

 public:
  shifted_iterator() = default;

  LANEFOLD_HOST_DEVICE shifted_iterator(const Base& base, const shift& by)
      : shifted_iterator::iterator_adaptor(base), by_(by) {}

  LANEFOLD_HOST_DEVICE item operator[](int64 index) const {
    return by_.fills(place_of(index)) ? access::read(this->base_, index - by_.distance) : item{};
  }

  // Whether these items are those of the base from source_of(first) on.
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool has_items(int64 first, int64 count) const {
    return by_.fills(place_of(first), count);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 source_of(int64 index) const { return index - by_.distance; }

 private:
  friend access;

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 place_of(int64 index) const {
    return by_.place_of(start_ + index);
  }

  LANEFOLD_HOST_DEVICE void advance(int64 steps) {
    access::advance(this->base_, steps);
    start_ += steps;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE bad_index find_bad_index(int64 index) const {
    return has_items(index, 1) ? access::find_bad_index(this->base_, source_of(index)) : bad_index{};
  }

  // The branch is around all rows, so that no load waits for another.
  template <int Length, int Rows>
  LANEFOLD_DEVICE batch<item, Length, Rows> load(packet_rows<Length, Rows> rows) const {
    packet<int64, Rows> places;
    bool are_filled = true;
    bool are_in_runs = true;
    LANEFOLD_UNROLL
    for (int row = 0; row < Rows; ++row) {
      places[row] = place_of(rows.index(row, 0));
      are_filled &= by_.fills(places[row], Length);
      are_in_runs &= places[row] + Length <= by_.period;
    }
    if constexpr (Length > 1) {
      if (are_in_runs && by_.distance == 1) return load_neighbours<1>(rows, places);
      if (are_in_runs && by_.distance == -1) return load_neighbours<-1>(rows, places);
      if (are_filled) {
        rows.origin = source_of(rows.origin);
        rows.has_margin = false;
        return access::load(this->base_, rows);
      }
    }
    return make_batch<item, Length, Rows>([&](int row, int column) {
      if (column > 0 && ++places[row] == by_.period) places[row] = 0;
      return load_if_filled(rows.index(row, column), places[row]);
    });
  }

  // A packet keeps its alignment, and takes one more item from next door.
  template <int Distance, int Length, int Rows>
  LANEFOLD_DEVICE auto load_neighbours(const packet_rows<Length, Rows>& rows,
                                       const packet<int64, Rows>& places) const {
    constexpr int edge = Distance > 0 ? 0 : Length - 1;
    const auto edges = make_packet<item, Rows>(
        [&](int row) { return load_if_filled(rows.index(row, edge), places[row] + edge); });
    const auto unshifted = access::load(this->base_, rows);
    return make_batch<item, Length, Rows>(
        [&](int row, int column) { return column == edge ? edges[row] : unshifted[row][column - Distance]; });
  }

  [[nodiscard]] LANEFOLD_DEVICE item load_if_filled(int64 index, int64 place) const {
    return by_.fills(place) ? access::load_item(this->base_, source_of(index)) : item{};
  }

  shift by_{};
  int64 start_ = 0;
};

}  // namespace lanefold::detail
