// Everything that a fold of groups reads and writes. Its types decide between two methods.
#pragma once

#include <lanefold/algorithms/fold/empty_fold.hpp>
#include <lanefold/algorithms/group/groupings.hpp>

namespace lanefold::detail {

// The groups are brought together by a stable sort, and then folded in order. With keyed groups, `out` is a
// keyed_output.
template <class Accumulator, class Groups, class In, class Out, class Op, class Init>
struct sorted_groups_job {
  Groups groups;
  In in;
  Out out;
  Op op;
  Init init;
};

// The items are added as integers, so their order cannot show and they need no sort.
template <class Accumulator, class Groups, class In, class Out, class Op, class Init>
struct group_sums_job {
  Groups groups;
  In in;
  Out out;
  Op op;
  Init init;
};

// Whether sums in this type take the second method.
LANEFOLD_HOST_DEVICE constexpr bool sums_in_any_order(number accumulator) {
  if (accumulator.kind == number_kind::real) return accumulator.bytes == 4;
  return accumulator.is_integer() && accumulator.kind != number_kind::boolean && accumulator.bytes <= 8;
}

// With these, a block of the most threads has room to stage an item for each.
inline constexpr int max_group_accumulator_bytes = 128;

}  // namespace lanefold::detail
