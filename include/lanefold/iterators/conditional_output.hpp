#pragma once

#include <lanefold/iterators/adaptor.hpp>

namespace lanefold::detail {

template <class Base>
struct conditional_reference {
  Base base;
  int64 index;

  template <class Value>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): a proxy is written through even when it is const
  LANEFOLD_HOST_DEVICE const conditional_reference& operator=(const tuple<bool, Value>& offer) const {
    if (get<0>(offer)) access::write(base, index, get<1>(offer));
    return *this;
  }
};

// An output: writing (true, x) writes x to its base. With false nothing beneath it is touched or called.
template <class Base>
class conditional_output_iterator
    : public iterator_adaptor<conditional_output_iterator<Base>, Base, void, conditional_reference<Base>> {
 public:
  conditional_output_iterator() = default;

  LANEFOLD_HOST_DEVICE explicit conditional_output_iterator(const Base& base)
      : conditional_output_iterator::iterator_adaptor(base) {}

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE conditional_reference<Base> operator[](int64 index) const {
    return {this->base_, index};
  }

 private:
  friend access;

  template <class Offer>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    return access::accepts<Base, field_type<1, Offer>>();
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(int64 first, const packet<tuple<bool, Value>, Length>& offers) const {
    bool takes_all = Length > 1;
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item) takes_all &= get<0>(offers[item]);
    const auto values = make_packet<Value, Length>([&](int item) { return get<1>(offers[item]); });
    if (takes_all) return access::store(this->base_, first, values);
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item) {
      if (get<0>(offers[item])) access::store_item(this->base_, first + item, values[item]);
    }
  }
};

// An index that is never used may be anything, and the checked mode cannot tell which are.
template <class Base>
inline constexpr bool has_indices<conditional_output_iterator<Base>> = false;

}  // namespace lanefold::detail
