// The ways to give a histogram's bins. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/core/integer_argument.hpp>
#include <lanefold/items/convert.hpp>

namespace lanefold {

// Whether a sample that equals the last bin's upper edge is counted in it. In NumPy it is.
enum class upper_edge { excluded, included };

// `count` bins of equal width from `lower` to `upper`. The ends have one type, unless both are integers.
template <class Lower, class Upper = Lower>
struct even_bins {
  detail::int64 count;
  Lower lower;
  Upper upper;
  upper_edge last_edge;

  // The ends' types are left for the guide below to deduce.
  LANEFOLD_HOST_DEVICE even_bins(detail::integer_argument bin_count, detail::plain<Lower> low,
                                 detail::plain<Upper> high, upper_edge edge = upper_edge::excluded)
      : count(bin_count), lower(low), upper(high), last_edge(edge) {}
};

namespace detail {

// The common type of a signed and an unsigned integer may not hold both, so those two keep their own.
template <class Lower, class Upper>
inline constexpr bool differ_in_sign =
    is_integer<Lower> && is_integer<Upper> && is_signed_integer<Lower> != is_signed_integer<Upper>;

template <class End, class Lower, class Upper>
using bin_end = conditional<differ_in_sign<Lower, Upper>, End, typename common<Lower, Upper>::type>;

}  // namespace detail

template <class Lower, class Upper, class... Edge>
even_bins(detail::integer_argument, Lower, Upper, Edge...)
    -> even_bins<detail::bin_end<Lower, Lower, Upper>, detail::bin_end<Upper, Lower, Upper>>;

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
