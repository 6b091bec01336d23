#pragma once

#include <lanefold/iterators/adaptor.hpp>

namespace lanefold {

// Reads its base, and promises that those indices do not repeat. An output then spares the search for
// repeats.
template <class Base>
class distinct_iterator : public detail::iterator_adaptor<distinct_iterator<Base>, Base,
                                                          detail::value_of<Base>, detail::value_of<Base>> {
 public:
  distinct_iterator() = default;
  LANEFOLD_HOST_DEVICE explicit distinct_iterator(const Base& indices)
      : distinct_iterator::iterator_adaptor(indices) {}

  LANEFOLD_HOST_DEVICE detail::value_of<Base> operator[](detail::int64 index) const {
    return detail::access::read(this->base_, index);
  }

 private:
  friend detail::access;

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const detail::packet_rows<Length, Rows>& rows) const {
    return detail::access::load(this->base_, rows);
  }
};

template <class Base>
distinct_iterator(Base) -> distinct_iterator<Base>;

namespace detail {

template <class Indices>
inline constexpr bool is_promised_distinct = false;
template <class Base>
inline constexpr bool is_promised_distinct<distinct_iterator<Base>> = true;

}  // namespace detail
}  // namespace lanefold
