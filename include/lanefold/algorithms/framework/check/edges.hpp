// The check that a histogram's edges never decrease, and that none is NaN.
#pragma once

#include <lanefold/algorithms/framework/check/job.hpp>
#include <lanefold/algorithms/histogram/binning.hpp>

namespace lanefold::detail {

template <class Edges>
struct edge_check {
  static constexpr bool is_routine = true;  // It runs outside the checked mode too, unless that means a wait.

  bin_edges<Edges> bins;

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 positions(int64 /*items*/) const { return bins.count; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE fault at(int64 bin, int64 /*items*/) const {
    if (!can_read(bins.edges, bin) || !can_read(bins.edges, bin + 1)) return {};
    const bool is_in_order = is_at_most(access::read(bins.edges, bin), access::read(bins.edges, bin + 1));
    return {is_in_order ? fault_kind::none : fault_kind::edge_decreases, bin};
  }
};

}  // namespace lanefold::detail
