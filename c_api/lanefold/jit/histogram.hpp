// Builds histograms.
#pragma once

#include <cstdint>

#include <lanefold.h>
#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

// Whether a sample that equals the last bin's upper edge is counted in it. In NumPy it is.
enum class upper_edge : std::uint32_t { excluded = 0, included = LF_HISTOGRAM_INCLUDE_UPPER };

// What even_bins and bin_edges make.
class bins : public detail::struct_description<lf_histogram_desc> {
 public:
  using struct_description::struct_description;
};

// `bin_count` bins of equal width from `lower` to `upper`.
template <class Level>
bins even_bins(const size& bin_count, const value<Level>& lower, const value<Level>& upper,
               upper_edge last_edge = upper_edge::excluded) {
  return bins([=](detail::builder& builder, lf_histogram_desc& desc) {
    desc.flags |= static_cast<std::uint32_t>(last_edge);
    desc.level = builder.make(lower.item());
    if (builder.make(upper.item()) != desc.level) {
      throw error(error_code::invalid, "the bins' lower and upper ends must be of one type");
    }
    desc.bin_count = builder.number(bin_count);
    desc.lower = builder.number(lower);
    desc.upper = builder.number(upper);
  });
}

// Bin b is from edges[b] up to edges[b + 1].
inline bins bin_edges(const iterator& edges, const size& bin_count,
                      upper_edge last_edge = upper_edge::excluded) {
  return bins([=](detail::builder& builder, lf_histogram_desc& desc) {
    desc.flags |= static_cast<std::uint32_t>(last_edge);
    desc.edges = builder.make(edges);
    desc.bin_count = builder.number(bin_count);
  });
}

// out[b] = how many samples fall in bin b.
[[nodiscard]] inline plan build_histogram(const target& where, const iterator& in, const bins& binning,
                                          const iterator& out, const count_options& options = {}) {
  detail::builder builder(where);
  auto desc = detail::sized<lf_histogram_desc>();
  desc.in = builder.make(in);
  builder.fill(binning, desc);
  desc.out = detail::make_output(builder, out);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_histogram_build, desc};
}

}  // namespace lanefold::jit
