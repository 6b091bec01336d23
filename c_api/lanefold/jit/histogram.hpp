// Builds histograms.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include <lanefold.h>
#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

// Whether a sample that equals the last bin's upper edge is counted in it. In NumPy it is.
enum class upper_edge : std::uint32_t { excluded = 0, included = LF_HISTOGRAM_INCLUDE_UPPER };

// What even_bins and bin_edges make.
class bins {
 public:
  using recipe = std::function<void(detail::builder&, lf_histogram_desc&)>;

  bins(upper_edge last_edge, recipe steps) : last_edge_(last_edge), recipe_(std::move(steps)) {}

  void fill(detail::builder& builder, lf_histogram_desc& desc) const {
    desc.flags |= static_cast<std::uint32_t>(last_edge_);
    recipe_(builder, desc);
  }

 private:
  upper_edge last_edge_;
  recipe recipe_;
};

// `bin_count` bins of equal width from `lower` to `upper`.
template <class Level>
bins even_bins(const size& bin_count, const value<Level>& lower, const value<Level>& upper,
               upper_edge last_edge = upper_edge::excluded) {
  const auto recipe = [bin_count, lower, upper](detail::builder& builder, lf_histogram_desc& desc) {
    desc.level = builder.make(lower.item());
    if (builder.make(upper.item()) != desc.level) {
      throw error(error_code::invalid, "the bins' lower and upper ends must be of one type");
    }
    desc.bin_count = builder.number(bin_count);
    desc.lower = builder.number(lower);
    desc.upper = builder.number(upper);
  };
  return {last_edge, recipe};
}

// Bin b is from edges[b] up to edges[b + 1].
inline bins bin_edges(const iterator& edges, const size& bin_count,
                      upper_edge last_edge = upper_edge::excluded) {
  const auto recipe = [edges, bin_count](detail::builder& builder, lf_histogram_desc& desc) {
    desc.edges = builder.make(edges);
    desc.bin_count = builder.number(bin_count);
  };
  return {last_edge, recipe};
}

// out[b] = how many samples fall in bin b.
[[nodiscard]] inline plan build_histogram(const target& where, const iterator& in, const bins& binning,
                                          const iterator& out, const count_options& options = {}) {
  detail::builder builder(where);
  auto desc = detail::sized<lf_histogram_desc>();
  desc.in = builder.make(in);
  binning.fill(builder, desc);
  desc.out = detail::make_output(builder, out);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_histogram_build, desc};
}

}  // namespace lanefold::jit
