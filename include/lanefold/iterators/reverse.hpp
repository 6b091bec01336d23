#pragma once

#include <lanefold/iterators/adaptor.hpp>

namespace lanefold {

// Reads or writes backwards from `end`, as std::reverse_iterator does: item 0 is end[-1].
template <class Base>
class reverse_iterator : public detail::iterator_adaptor<reverse_iterator<Base>, Base> {
 public:
  reverse_iterator() = default;
  LANEFOLD_HOST_DEVICE explicit reverse_iterator(const Base& end) : reverse_iterator::iterator_adaptor(end) {}

  [[nodiscard]] LANEFOLD_HOST_DEVICE const Base& base() const { return this->base_; }

  LANEFOLD_HOST_DEVICE detail::reference_of<Base> operator[](detail::int64 index) const {
    return detail::access::reference(this->base_, -1 - index);
  }

 private:
  friend detail::access;

  LANEFOLD_HOST_DEVICE void advance(detail::int64 steps) { detail::access::advance(this->base_, -steps); }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 distance(const reverse_iterator& to) const {
    return detail::access::distance(to.base_, this->base_);
  }

  template <class Value>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    return detail::access::accepts<Base, Value>();
  }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    detail::access::for_each_leaf(this->base_, detail::seen_as(detail::leaf_change::reversed{}, visit));
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::bad_index find_bad_index(detail::int64 index) const {
    return detail::access::find_bad_index(this->base_, -1 - index);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::destination destination_of(int route,
                                                                        detail::int64 index) const {
    return detail::access::destination_of(this->base_, route, -1 - index);
  }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(detail::packet_rows<Length, Rows> rows) const {
    rows.origin = -rows.origin - Length;
    rows.step = -rows.step;
    LANEFOLD_UNROLL
    for (int& offset : rows.offsets) offset = -offset;
    const auto mirrored = detail::access::load(this->base_, rows);
    return detail::make_batch<detail::value_of<Base>, Length, Rows>(
        [&](int row, int item) { return mirrored[row][Length - 1 - item]; });
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(detail::int64 first, const detail::packet<Value, Length>& values) const {
    const auto mirrored =
        detail::make_packet<Value, Length>([&](int item) { return values[Length - 1 - item]; });
    detail::access::store(this->base_, -first - Length, mirrored);
  }
};

// Without this, reversing a reverse iterator would copy it.
template <class Base>
reverse_iterator(reverse_iterator<Base>) -> reverse_iterator<reverse_iterator<Base>>;
template <class Base>
reverse_iterator(Base) -> reverse_iterator<Base>;

// As in access.hpp, kernels can call the standard library only under --expt-relaxed-constexpr.
#if !defined(LANEFOLD_JIT) && (!defined(__CUDACC__) || defined(__CUDACC_RELAXED_CONSTEXPR__))
template <class Base>
  requires(detail::is_pointer<Base> || detail::own_iterator<Base> || detail::lowered_iterator<Base>)
struct detail::lowering<std::reverse_iterator<Base>> {
  LANEFOLD_CALLS_USER_CODE
  static LANEFOLD_HOST_DEVICE reverse_iterator<Base> lower(const std::reverse_iterator<Base>& iterator) {
    return reverse_iterator<Base>(iterator.base());
  }
};
#endif

}  // namespace lanefold
