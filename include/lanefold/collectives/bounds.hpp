// Binary search by one thread, in a kernel, in an op or on the host. docs/collectives.md states the
// semantics.
#pragma once

#include <lanefold/core/integer_argument.hpp>
#include <lanefold/core/search.hpp>
#include <lanefold/iterators/access.hpp>
#include <lanefold/operators/order.hpp>

namespace lanefold {
namespace detail {

// As in_kernel and on_host, for code that may run on either side.
struct on_either_side {
  LANEFOLD_CALLS_USER_CODE
  template <class Function, class... Arguments>
  static LANEFOLD_HOST_DEVICE bool test(const Function& predicate, const Arguments&... arguments) {
    return detail::convert<bool>(detail::call(predicate, arguments...));
  }
};

// Indices have the count's type, or `int` if that is narrower, since wider ones cost a GPU more.
template <class Count>
using index_for = decltype(+declval<Count>());

}  // namespace detail

// How many of the first `count` sorted items are less than `value`.
template <class Sorted, detail::integer_like Count, class Value, class Less = less>
LANEFOLD_HOST_DEVICE detail::index_for<Count> serial_lower_bound(Sorted sorted, Count count,
                                                                 const Value& value, const Less& order = {}) {
  using namespace detail;
  return detail::partition_point<index_for<Count>>(0, count, [&](index_for<Count> index) {
    return goes_before<on_either_side>(order, access::read(sorted, index), value);
  });
}

// How many of them `value` is not less than.
template <class Sorted, detail::integer_like Count, class Value, class Less = less>
LANEFOLD_HOST_DEVICE detail::index_for<Count> serial_upper_bound(Sorted sorted, Count count,
                                                                 const Value& value, const Less& order = {}) {
  using namespace detail;
  return detail::partition_point<index_for<Count>>(0, count, [&](index_for<Count> index) {
    return !goes_before<on_either_side>(order, value, access::read(sorted, index));
  });
}

}  // namespace lanefold
