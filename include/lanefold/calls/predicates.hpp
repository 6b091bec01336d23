// A caller's predicate, for the calls that put it beneath an iterator.
#pragma once

#include <lanefold/calls/ranges.hpp>

namespace lanefold::detail {

// Whether the predicate gives `Wanted`. It states its result's type, which a __device__ lambda may hide.
template <class Side, class Predicate, class Wanted = std::true_type>
struct truth_test {
  Predicate predicate;

  LANEFOLD_CALLS_USER_CODE
  template <class Item>
  LANEFOLD_HOST_DEVICE bool operator()(const Item& item) const {
    return Side::test(predicate, item) == Wanted::value;
  }
};

template <class Backend, class Predicate>
truth_test<side_of<Backend>, operator_type<Predicate>> holds_for(const Predicate& predicate) {
  return {native_operator(predicate)};
}

template <class Backend, class Predicate>
truth_test<side_of<Backend>, operator_type<Predicate>, std::false_type> fails_for(
    const Predicate& predicate) {
  return {native_operator(predicate)};
}

// The first thing wrong with a call whose predicate takes the items of `Tested`, and that also reads
// `Others`.
template <class Backend, class Count, class Predicate, class Tested, class... Others>
constexpr mistake find_predicate_mistake() {
  constexpr mistake found = find_input_mistake<Backend, Count, input_type<Tested>, input_type<Others>...>();
  if constexpr (found != mistake::none) {
    return found;
  } else {
    return find_test_mistake<mistake::predicate, operator_type<Predicate>, value_of<input_type<Tested>>>();
  }
}

}  // namespace lanefold::detail
