#pragma once

#include <lanefold/iterators/facade.hpp>
#include <lanefold/iterators/functor_box.hpp>

namespace lanefold {
namespace detail {

template <class Function>
struct tabulating_reference {
  int64 index;
  Function function;

  template <class Value>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): a proxy is written through even when it is const
  LANEFOLD_HOST_DEVICE const tabulating_reference& operator=(const Value& value) const {
    detail::call(function, index, value);
    return *this;
  }
};

}  // namespace detail

// An output: writing x to item i calls function(i, x).
template <class Function>
class tabulate_output_iterator : public detail::iterator_facade<tabulate_output_iterator<Function>, void,
                                                                detail::tabulating_reference<Function>> {
 public:
  tabulate_output_iterator() = default;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE explicit tabulate_output_iterator(const Function& function) : box_{function} {}

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE detail::tabulating_reference<Function> operator[](detail::int64 index) const {
    return {position_ + index, box_.function};
  }

 private:
  friend detail::access;

  LANEFOLD_HOST_DEVICE void advance(detail::int64 steps) { position_ += steps; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 distance(const tabulate_output_iterator& to) const {
    return to.position_ - position_;
  }

  // The function most likely stores at the index, which is coalesced if neighbouring lanes have neighbours.
  static LANEFOLD_HOST_DEVICE constexpr detail::packet_facts packets() { return {1, 0}; }

  template <class Value>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    if constexpr (detail::has_hidden_signature<Function>) {
      return true;
    } else {
      return detail::callable<Function, detail::int64, Value>;
    }
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(detail::int64 first, const detail::packet<Value, Length>& values) const {
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item)
      detail::call_in_kernel(box_.function, position_ + first + item, values[item]);
  }

  detail::functor_box<Function> box_;
  detail::int64 position_ = 0;
};

template <class Function>
tabulate_output_iterator(Function) -> tabulate_output_iterator<Function>;

}  // namespace lanefold
