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

// Makes what such an output takes.
template <class Test>
struct offer_if {
  Test is_wanted;

  template <class Item, class Tested>
  LANEFOLD_HOST_DEVICE tuple<bool, Item> operator()(const Item& item, const Tested& tested) const {
    return {is_wanted(tested), item};
  }
};

// An output: writing (true, x) writes x to its base. With false nothing beneath it is touched or called.
// `Wanted` foretells those bools, for the search for repeated indices.
template <class Base, class Wanted>
class conditional_output_iterator : public iterator_adaptor<conditional_output_iterator<Base, Wanted>, Base,
                                                            void, conditional_reference<Base>> {
 public:
  conditional_output_iterator() = default;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE conditional_output_iterator(const Base& base, const Wanted& wanted)
      : conditional_output_iterator::iterator_adaptor(base), wanted_(wanted) {}

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE conditional_reference<Base> operator[](int64 index) const {
    return {this->base_, index};
  }

 private:
  friend access;

  LANEFOLD_HOST_DEVICE void advance(int64 steps) {
    access::advance(this->base_, steps);
    access::advance(wanted_, steps);
  }

  // With the places that are not wanted too, indices that rise are seen to, whatever the stencil.
  [[nodiscard]] LANEFOLD_HOST_DEVICE destination destination_of(int route, int64 index) const {
    const bool is_wanted = access::read(wanted_, index);
    if (!is_wanted && !access::routes<Base>().is_direct) return {};
    const destination found = access::destination_of(this->base_, route, index);
    return {found.place, found.is_written && is_wanted, found.is_bad_index && is_wanted};
  }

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

  Wanted wanted_{};
};

// An index that is never used may be anything, and the checked mode cannot tell which are.
template <class Base, class Wanted>
inline constexpr bool has_indices<conditional_output_iterator<Base, Wanted>> = false;

}  // namespace lanefold::detail
