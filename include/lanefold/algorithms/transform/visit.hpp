// The ops that make a transform into for_each. A transform calls its op exactly once for each item.
#pragma once

#include <lanefold/algorithms/sides.hpp>

namespace lanefold::detail {

// Over indices, so that the function gets the items themselves.
template <class Side, class In, class Function>
struct visit_at {
  In in;
  Function function;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE bool operator()(int64 index) const {
    Side::visit(function, in, index);
    return true;
  }
};

template <class Side, class In, class Function>
LANEFOLD_DEVICE const In& visited_items(const visit_at<Side, In, Function>& op) {
  return op.in;
}

// Over copies of the items, for a function that may give nothing.
template <class Function>
struct visit_copy {
  Function function;

  template <class Item>
  LANEFOLD_DEVICE bool operator()(const Item& item) const {
    function(item);
    return true;
  }
};

}  // namespace lanefold::detail
