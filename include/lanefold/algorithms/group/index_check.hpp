// The checked mode's check that every item's index is that of a group.
#pragma once

#include <lanefold/algorithms/framework/check/job.hpp>
#include <lanefold/algorithms/group/groupings.hpp>

namespace lanefold::detail {

template <class Indices>
struct group_index_check {
  static constexpr bool is_routine = false;

  indexed_groups<Indices> groups;

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 positions(int64 items) const { return items; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE fault at(int64 position, int64 /*items*/) const {
    if (!can_read(groups.source, position)) return {};
    return groups.fault_of(position, access::read(groups.source, position));
  }
};

}  // namespace lanefold::detail
