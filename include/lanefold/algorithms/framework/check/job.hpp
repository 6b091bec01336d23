// Looks through a call's indices, offsets and edges for the first that is wrong, before the call uses them.
//
// A check has `positions(items)`, and `at(position, items)`, where `items` is the call's count.
#pragma once

#include <lanefold/algorithms/framework/check/finding.hpp>
#include <lanefold/algorithms/framework/counted/job.hpp>

namespace lanefold::detail {

// An operand has this count if it is as long as the call.
inline constexpr int64 every_item = -1;

template <class Iterator>
struct index_check {
  Iterator iterator;
  int64 count;

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 positions(int64 items) const {
    return count == every_item ? items : count;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE fault at(int64 position, int64 /*items*/) const {
    const bad_index bad = access::find_bad_index(iterator, position);
    return {bad.exists ? fault_kind::index_out_of_range : fault_kind::none, position, bad.index,
            bad.value_count};
  }
};

// A check passes over what it cannot read, since an index_check reports that.
template <class Iterator>
LANEFOLD_HOST_DEVICE bool can_read(const Iterator& iterator, int64 position) {
  return !access::find_bad_index(iterator, position).exists;
}

template <class Source, class... Checks>
struct check_job {
  Source count_source;
  tuple<Checks...> checks;

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 item_count(int64 bound) const {
    if constexpr (is_same<Source, fixed_count>) {
      return bound;
    } else {
      return can_read(count_source, 0) ? count_within(access::read(count_source, 0), bound) : 0;
    }
  }
};

}  // namespace lanefold::detail
