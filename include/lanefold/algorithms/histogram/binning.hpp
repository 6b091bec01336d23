// Which bin a sample falls in. Each binning is a function from a sample to a bin's number, or to no_bin.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/algorithms/histogram/even_binning.hpp>
#include <lanefold/operators.hpp>

namespace lanefold::detail {

template <class Side, class Edges>
struct edge_binning {
  const bin_edges<Edges>& bins;
  value_of<Edges> lower = edge(0);
  value_of<Edges> upper = edge(bins.count);

  LANEFOLD_CALLS_USER_CODE
  [[nodiscard]] LANEFOLD_HOST_DEVICE value_of<Edges> edge(int64 index) const {
    return Side::read(bins.edges, index);
  }

  template <class Sample>
  LANEFOLD_HOST_DEVICE int operator()(const Sample& sample) const {
    if (!is_within(sample, lower, upper, bins.last_edge)) return no_bin;
    return partition_point(1, static_cast<int>(bins.count),
                           [&](int bin) { return is_at_most(edge(bin), sample); }) -
           1;
  }
};

template <class Side, class Sample, class Lower, class Upper>
LANEFOLD_HOST_DEVICE auto binning_of(const even_bins<Lower, Upper>& bins) {
  using binning = conditional<is_integer<Sample> && is_integer<Lower>, integer_binning<Lower, Upper>,
                              real_binning<Sample>>;
  return binning(bins);
}

template <class Side, class Sample, class Edges>
LANEFOLD_HOST_DEVICE edge_binning<Side, Edges> binning_of(const bin_edges<Edges>& bins) {
  return {bins};
}

template <class Lower, class Upper>
LANEFOLD_DEVICE void check_bin(const even_bins<Lower, Upper>& /*bins*/, int64 /*bin*/) {}

// Edges out of order cannot lead a search out of the bins, so the later launches are harmless.
template <class Edges>
LANEFOLD_DEVICE void check_bin(const bin_edges<Edges>& bins, int64 bin) {
  if (is_at_most(access::load_item(bins.edges, bin), access::load_item(bins.edges, bin + 1))) return;
  report({fault_kind::edge_decreases, bin});
}

}  // namespace lanefold::detail
