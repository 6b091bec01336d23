#include <lanefold/lanefold.hpp>

#include "gpu/support/grouping_route.hpp"

namespace lanefold::test {
namespace {

using std::int64_t, std::ssize, std::uint32_t, std::uint64_t, std::uint8_t;

struct is_odd {
  __host__ __device__ bool operator()(uint32_t item) const { return item % 2 == 1; }
};

struct is_positive {
  __host__ __device__ bool operator()(int64_t item) const { return item > 0; }
};

cuda_backend gpu(call how) { return cuda_backend(how.stream); }
scratch scratch_of(call how) { return {how.scratch.data(), how.scratch.size()}; }
auto segments_of(indices_in offsets) { return offset_segments(offsets.data(), ssize(offsets) - 1); }

class template_grouping_route final : public grouping_route {
 public:
  void select_odd(words_in in, uint32_t* out, int64_t* out_count, call how) const override {
    select(gpu(how), in.data(), out, out_count, ssize(in), is_odd{}, scratch_of(how));
  }

  void running_sum_of_first(const int64_t* count, words_in in, uint32_t* out, call how) const override {
    inclusive_scan(gpu(how), in.data(), out, future_count(count, ssize(in)), plus{}, no_init,
                   scratch_of(how));
  }

  void sum_by_offsets(words_in in, indices_in offsets, uint32_t* out, call how) const override {
    segmented_reduce(gpu(how), in.data(), segments_of(offsets), out, ssize(in), plus{}, no_init,
                     scratch_of(how));
  }

  void sum_by_ranges(words_in in, indices_in begins, indices_in ends, uint32_t* out,
                     call how) const override {
    const range_segments segments(begins.data(), ends.data(), ssize(begins));
    segmented_reduce(gpu(how), in.data(), segments, out, ssize(in), plus{}, no_init, scratch_of(how));
  }

  void running_sum_down_columns(words_in in, int64_t columns, uint32_t* out, call how) const override {
    const column_segments segments(ssize(in) / columns, columns);
    segmented_inclusive_scan(gpu(how), in.data(), segments, out, ssize(in), plus{}, no_init, scratch_of(how));
  }

  void histogram_by_edges(words_in in, words_in edges, double* out, call how) const override {
    histogram(gpu(how), in.data(), bin_edges(edges.data(), ssize(edges) - 1), out, ssize(in),
              scratch_of(how));
  }

  [[nodiscard]] std::size_t scratch_bytes(const group_sizes& sizes) const override {
    uint32_t* const words = nullptr;
    int64_t* const indices = nullptr;
    double* const counters = nullptr;
    const int64_t count = sizes.items();
    return lanefold::scratch_bytes(cuda_backend{}, [&](auto query) {
      select(query, words, words, indices, count, is_odd{});
      inclusive_scan(query, words, words, count);
      segmented_reduce(query, words, offset_segments(indices, sizes.segments), words, count);
      segmented_reduce(query, words, range_segments(indices, indices, sizes.segments), words, count);
      segmented_inclusive_scan(query, words, column_segments(sizes.rows, sizes.columns), words, count);
      histogram(query, words, bin_edges(words, sizes.bins), counters, count);
    });
  }

  void gather(words_in values, indices_in indices, uint32_t* out, call how) const override {
    const permutation_iterator gathered(values.data(), indices.data(), ssize(values));
    transform(gpu(how), gathered, out, ssize(indices), identity{});
  }

  void sum_indices_by_offsets(int64_t count, indices_in offsets, uint64_t* out, call how) const override {
    segmented_reduce(gpu(how), counting_iterator<uint64_t>(0), segments_of(offsets), out, count);
  }

  void select_positive_indices(int64_t count, uint8_t* digests, int64_t* out_count, call how) const override {
    const transform_output_iterator out(digests, count_digest{});
    select(gpu(how), counting_iterator<int64_t>(0), out, out_count, count, is_positive{});
  }

  void histogram_of_indices(int64_t count, int64_t bin_width, std::span<int64_t> out,
                            call how) const override {
    const even_bins<int64_t> bins(ssize(out), 0, ssize(out) * bin_width);
    histogram(gpu(how), counting_iterator<int64_t>(0), bins, out.data(), count);
  }
};

}  // namespace

std::unique_ptr<grouping_route> make_template_grouping_route() {
  return std::make_unique<template_grouping_route>();
}

}  // namespace lanefold::test
