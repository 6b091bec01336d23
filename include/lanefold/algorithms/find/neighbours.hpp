// The input of is_sorted.
#pragma once

#include <lanefold/iterators/adaptor.hpp>

namespace lanefold::detail {

template <class Base>
using neighbours_of = tuple<value_of<Base>, value_of<Base>>;

// Reads (base[i - 1], base[i]). A zip would load each packet twice, and one of the two misaligned.
template <class Base>
class neighbours_iterator
    : public iterator_adaptor<neighbours_iterator<Base>, Base, neighbours_of<Base>, neighbours_of<Base>> {
 public:
  LANEFOLD_HOST_DEVICE explicit neighbours_iterator(const Base& second)
      : neighbours_iterator::iterator_adaptor(second) {}

  LANEFOLD_HOST_DEVICE neighbours_of<Base> operator[](int64 index) const {
    return {access::read(this->base_, index - 1), access::read(this->base_, index)};
  }

 private:
  friend access;

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const packet_rows<Length, Rows>& rows) const {
    const auto before = make_packet<value_of<Base>, Rows>(
        [&](int row) { return access::load_item(this->base_, rows.index(row, 0) - 1); });
    const auto items = access::load(this->base_, rows);
    return make_batch<neighbours_of<Base>, Length, Rows>([&](int row, int item) -> neighbours_of<Base> {
      return {item == 0 ? before[row] : items[row][item - 1], items[row][item]};
    });
  }
};

}  // namespace lanefold::detail
