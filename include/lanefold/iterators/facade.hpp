// Makes a random-access iterator of a class with operator[], `advance` and `distance`.
#pragma once

#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

template <class Derived, class Value, class Reference>
class iterator_facade {
 public:
  using lanefold_tag = own_iterator_tag;
  using value_type = Value;
  using reference = Reference;
  using pointer = void;
  using difference_type = int64;
#if !defined(LANEFOLD_JIT)
  using iterator_category = std::random_access_iterator_tag;
#endif

  LANEFOLD_HOST_DEVICE reference operator*() const { return static_cast<const Derived&>(*this)[0]; }

  LANEFOLD_HOST_DEVICE auto* operator->() const
    requires(!is_same<Reference, plain<Reference>>)
  {
    return &**this;
  }

  LANEFOLD_HOST_DEVICE Derived& operator+=(difference_type steps) {
    auto& self = static_cast<Derived&>(*this);
    access::advance(self, steps);
    return self;
  }

  LANEFOLD_HOST_DEVICE Derived& operator-=(difference_type steps) { return *this += -steps; }
  LANEFOLD_HOST_DEVICE Derived& operator++() { return *this += 1; }
  LANEFOLD_HOST_DEVICE Derived& operator--() { return *this += -1; }
  LANEFOLD_HOST_DEVICE Derived operator++(int) { return ++*this - 1; }
  LANEFOLD_HOST_DEVICE Derived operator--(int) { return --*this + 1; }

  friend LANEFOLD_HOST_DEVICE Derived operator+(Derived it, difference_type steps) { return it += steps; }
  friend LANEFOLD_HOST_DEVICE Derived operator+(difference_type steps, Derived it) { return it += steps; }
  friend LANEFOLD_HOST_DEVICE Derived operator-(Derived it, difference_type steps) { return it -= steps; }

  friend LANEFOLD_HOST_DEVICE difference_type operator-(const Derived& a, const Derived& b) {
    return access::distance(b, a);
  }

  friend LANEFOLD_HOST_DEVICE bool operator==(const Derived& a, const Derived& b) { return a - b == 0; }
  friend LANEFOLD_HOST_DEVICE bool operator<(const Derived& a, const Derived& b) { return a - b < 0; }
  friend LANEFOLD_HOST_DEVICE bool operator>(const Derived& a, const Derived& b) { return a - b > 0; }
  friend LANEFOLD_HOST_DEVICE bool operator<=(const Derived& a, const Derived& b) { return a - b <= 0; }
  friend LANEFOLD_HOST_DEVICE bool operator>=(const Derived& a, const Derived& b) { return a - b >= 0; }

 private:
  friend access;

  // The defaults describe a generator: no memory, and nothing to write to.
  static LANEFOLD_HOST_DEVICE constexpr packet_facts packets() { return {max_packet_length, 0}; }

  static LANEFOLD_HOST_DEVICE constexpr route_facts routes() { return {}; }

  template <class>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    return false;
  }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor&) const {}

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const packet_rows<Length, Rows>& rows) const {
    const auto& self = static_cast<const Derived&>(*this);
    return make_batch<Value, Length, Rows>([&](int row, int item) { return self[rows.index(row, item)]; });
  }
};

}  // namespace lanefold::detail
