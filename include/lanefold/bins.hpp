// The ways to give a histogram's bins. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/core/integer_argument.hpp>
#include <lanefold/items/convert.hpp>

namespace lanefold {

// Whether a sample that equals the last bin's upper edge is counted in it. In NumPy it is.
enum class upper_edge { excluded, included };

// `count` bins of equal width from `lower` to `upper`.
template <class Level>
struct even_bins {
  detail::int64 count;
  Level lower;
  Level upper;
  upper_edge last_edge;

  LANEFOLD_HOST_DEVICE even_bins(detail::integer_argument bin_count, Level low, Level high,
                                 upper_edge edge = upper_edge::excluded)
      : count(bin_count), lower(low), upper(high), last_edge(edge) {}
};

template <class Lower, class Upper, class... Edge>
  requires(detail::is_number<Lower> && detail::is_number<Upper>)
even_bins(detail::integer_argument, Lower, Upper, Edge...)
    -> even_bins<typename detail::common<Lower, Upper>::type>;

// Bin b is from edges[b] up to edges[b + 1], so there is one edge more than bins.
template <class Edges>
struct bin_edges {
  Edges edges;
  detail::int64 count;
  upper_edge last_edge;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE bin_edges(Edges levels, detail::integer_argument bin_count,
                                 upper_edge edge = upper_edge::excluded)
      : edges(levels), count(bin_count), last_edge(edge) {}
};

}  // namespace lanefold
