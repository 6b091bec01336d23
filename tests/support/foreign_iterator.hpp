// An iterator as another library might write it, of which ours knows nothing.
#pragma once

#include <cstdint>
#include <iterator>

#include <lanefold/core/config.hpp>

namespace lanefold::test {

template <class Base>
struct foreign_iterator {
  using value_type = typename std::iterator_traits<Base>::value_type;
  using reference = typename std::iterator_traits<Base>::reference;
  using pointer = void;
  using difference_type = std::int64_t;
  using iterator_category = std::random_access_iterator_tag;

  Base base;

  LANEFOLD_HOST_DEVICE reference operator*() const { return *base; }
  LANEFOLD_HOST_DEVICE reference operator[](difference_type index) const { return base[index]; }
  LANEFOLD_HOST_DEVICE foreign_iterator operator+(difference_type steps) const { return {base + steps}; }
  LANEFOLD_HOST_DEVICE difference_type operator-(const foreign_iterator& other) const {
    return base - other.base;
  }
  LANEFOLD_HOST_DEVICE foreign_iterator& operator+=(difference_type steps) {
    base += steps;
    return *this;
  }
};

template <class Base>
foreign_iterator(Base) -> foreign_iterator<Base>;

}  // namespace lanefold::test
