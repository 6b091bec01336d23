#pragma once

#include <lanefold/core/integer_argument.hpp>
#include <lanefold/iterators/adaptor.hpp>

namespace lanefold {

// Reads or writes base[i * stride]. The stride counts items, and may be zero or negative.
template <class Base>
class strided_iterator : public detail::iterator_adaptor<strided_iterator<Base>, Base> {
 public:
  strided_iterator() = default;
  LANEFOLD_HOST_DEVICE strided_iterator(const Base& base, detail::integer_argument stride)
      : strided_iterator::iterator_adaptor(base), stride_(stride) {}

  LANEFOLD_HOST_DEVICE detail::reference_of<Base> operator[](detail::int64 index) const {
    return detail::access::reference(this->base_, base_index(index));
  }

 private:
  friend detail::access;

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 base_index(detail::int64 index) const {
    return (position_ + index) * stride_;
  }

  // The base stays put, since the end of a strided range may lie far beyond the base's end.
  LANEFOLD_HOST_DEVICE void advance(detail::int64 steps) { position_ += steps; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 distance(const strided_iterator& to) const {
    const detail::int64 between_bases = detail::access::distance(this->base_, to.base_);
    return (stride_ == 0 ? 0 : between_bases / stride_) + to.position_ - position_;
  }

  static LANEFOLD_HOST_DEVICE constexpr detail::packet_facts packets() {
    return {1, detail::access::packets<Base>().leaf_bytes};
  }

  template <class Value>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    return detail::access::accepts<Base, Value>();
  }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    const detail::leaf_change::strided change{base_index(0), stride_};
    detail::access::for_each_leaf(this->base_, detail::seen_as(change, visit));
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::bad_index find_bad_index(detail::int64 index) const {
    return detail::access::find_bad_index(this->base_, base_index(index));
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::destination destination_of(int route,
                                                                        detail::int64 index) const {
    return detail::access::destination_of(this->base_, route, base_index(index));
  }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const detail::packet_rows<Length, Rows>& rows) const {
    return detail::make_batch<detail::value_of<Base>, Length, Rows>([&](int row, int item) {
      return detail::access::load_item(this->base_, base_index(rows.index(row, item)));
    });
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(detail::int64 first, const detail::packet<Value, Length>& values) const {
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item) {
      detail::access::store_item(this->base_, base_index(first + item), values[item]);
    }
  }

  detail::int64 stride_ = 1;
  detail::int64 position_ = 0;
};

template <class Base>
strided_iterator(Base, detail::integer_argument) -> strided_iterator<Base>;

}  // namespace lanefold
