// Builds histograms.
#pragma once

#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

// Whether a sample that equals the last bin's upper edge is counted in it. In NumPy it is.
enum class upper_edge { excluded, included };

// What even_bins and bin_edges make.
class bins : public detail::struct_description<detail::members> {
 public:
  using struct_description::struct_description;
};

// `bin_count` bins of equal width from `lower` to `upper`.
template <class Level>
bins even_bins(const size& bin_count, const value<Level>& lower, const value<Level>& upper,
               upper_edge last_edge = upper_edge::excluded) {
  return bins([=](detail::builder& builder, detail::members& given) {
    if (builder.make(lower.item()) != builder.make(upper.item())) {
      throw error(error_code::invalid, "the bins' lower and upper ends must be of one type");
    }
    given.item_type("level", lower.item()).flag("include_upper", last_edge == upper_edge::included);
    given.slot("bin_count", bin_count).slot("lower", lower).slot("upper", upper);
  });
}

// Bin b is from edges[b] up to edges[b + 1].
inline bins bin_edges(const iterator& edges, const size& bin_count,
                      upper_edge last_edge = upper_edge::excluded) {
  return bins([=](detail::builder&, detail::members& given) {
    given.input("edges", edges)
        .slot("bin_count", bin_count)
        .flag("include_upper", last_edge == upper_edge::included);
  });
}

// out[b] = how many samples fall in bin b.
[[nodiscard]] inline plan build_histogram(const target& where, const iterator& in, const bins& binning,
                                          const iterator& out, const count_options& options = {}) {
  return detail::members(where)
      .input("in", in)
      .group(binning)
      .output("out", out)
      .input("future_count", options.future_count)
      .build("histogram");
}

}  // namespace lanefold::jit
