#pragma once

#include <lanefold/iterators/adaptor.hpp>
#include <lanefold/iterators/captures.hpp>
#include <lanefold/iterators/functor_box.hpp>

namespace lanefold {
namespace detail {

template <class Base, class Function>
struct transforming_reference {
  Base base;
  int64 index;
  Function function;

  template <class Value>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): a proxy is written through even when it is const
  LANEFOLD_HOST_DEVICE const transforming_reference& operator=(const Value& value) const {
    access::write(base, index, detail::call(function, value));
    return *this;
  }
};

}  // namespace detail

// An output: writing x to it writes function(x) to its base.
template <class Base, class Function>
class transform_output_iterator
    : public detail::iterator_adaptor<transform_output_iterator<Base, Function>, Base, void,
                                      detail::transforming_reference<Base, Function>> {
 public:
  transform_output_iterator() = default;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE transform_output_iterator(const Base& base, const Function& function)
      : transform_output_iterator::iterator_adaptor(base), box_{function} {}

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE detail::transforming_reference<Base, Function> operator[](detail::int64 index) const {
    return {this->base_, index, box_.function};
  }

 private:
  friend detail::access;

  template <class Value>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    return detail::accepts_result<Base, Function, Value>();
  }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    detail::visit_captures(box_.function, visit);
    detail::access::for_each_leaf(this->base_, detail::seen_as(detail::leaf_change::transformed{}, visit));
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(detail::int64 first, const detail::packet<Value, Length>& values) const {
    const auto result_at = [&](int item) { return detail::call_in_kernel(box_.function, values[item]); };
    detail::access::store(this->base_, first, detail::make_packet<decltype(result_at(0)), Length>(result_at));
  }

  detail::functor_box<Function> box_;
};

template <class Base, class Function>
transform_output_iterator(Base, Function) -> transform_output_iterator<Base, Function>;

}  // namespace lanefold
