// Builds histograms.
#pragma once

#include <optional>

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

// out[b] = the sum of the weights of the samples that fall in bin b.
[[nodiscard]] inline plan build_weighted_histogram(const target& where, const iterator& in,
                                                   const iterator& weights, const bins& binning,
                                                   const iterator& out,
                                                   const std::optional<type>& accumulator = {}) {
  return detail::members(where)
      .input("in", in)
      .input("weights", weights)
      .group(binning)
      .output("out", out)
      .item_type("accumulator", accumulator)
      .build("weighted_histogram");
}

// The channels take turns with the samples. out[c * bin_count + b] = how many of channel c fall in bin b.
[[nodiscard]] inline plan build_channel_histogram(const target& where, const iterator& in,
                                                  const size& channels, const bins& binning,
                                                  const iterator& out) {
  return detail::members(where)
      .input("in", in)
      .slot("channels", channels)
      .group(binning)
      .output("out", out)
      .build("channel_histogram");
}

}  // namespace lanefold::jit
