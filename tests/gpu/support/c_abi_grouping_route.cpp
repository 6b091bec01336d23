#include <algorithm>

#include <lanefold/jit.hpp>

#include "gpu/support/grouping_route.hpp"

namespace lanefold::test {
namespace {

using std::int64_t, std::ssize, std::uint32_t, std::uint64_t, std::uint8_t;

jit::call_options options_of(call how) { return {.stream = how.stream, .scratch = how.scratch}; }

class c_abi_grouping_route final : public grouping_route {
 public:
  void select_odd(words_in in, uint32_t* out, int64_t* out_count, call how) const override {
    select_odd_.compute(ssize(in), {in_.bind(in), out_.bind(out, ssize(in)), out_count_.bind(out_count, 1)},
                        options_of(how));
  }

  void running_sum_of_first(const int64_t* count, words_in in, uint32_t* out, call how) const override {
    running_sum_.compute(ssize(in), {in_.bind(in), out_.bind(out, ssize(in)), future_count_.bind(count, 1)},
                         options_of(how));
  }

  void sum_by_offsets(words_in in, indices_in offsets, uint32_t* out, call how) const override {
    const int64_t segments = ssize(offsets) - 1;
    sum_by_offsets_.compute(
        ssize(in), {in_.bind(in), offsets_.bind(offsets), groups_.bind(segments), out_.bind(out, segments)},
        options_of(how));
  }

  void sum_by_ranges(words_in in, indices_in begins, indices_in ends, uint32_t* out,
                     call how) const override {
    const int64_t segments = ssize(begins);
    sum_by_ranges_.compute(ssize(in),
                           {in_.bind(in), offsets_.bind(begins), ends_.bind(ends), groups_.bind(segments),
                            out_.bind(out, segments)},
                           options_of(how));
  }

  void running_sum_down_columns(words_in in, int64_t columns, uint32_t* out, call how) const override {
    const int64_t count = ssize(in);
    sum_down_columns_.compute(
        count, {in_.bind(in), rows_.bind(count / columns), groups_.bind(columns), out_.bind(out, count)},
        options_of(how));
  }

  void histogram_by_edges(words_in in, words_in edges, double* out, call how) const override {
    const int64_t bins = ssize(edges) - 1;
    histogram_.compute(ssize(in),
                       {in_.bind(in), edges_.bind(edges), groups_.bind(bins), counts_.bind(out, bins)},
                       options_of(how));
  }

  [[nodiscard]] std::size_t scratch_bytes(const group_sizes& sizes) const override {
    const int64_t count = sizes.items();
    return std::max(
        {select_odd_.scratch_bytes(count), running_sum_.scratch_bytes(count),
         sum_by_offsets_.scratch_bytes(count, {groups_.bind(sizes.segments)}),
         sum_by_ranges_.scratch_bytes(count, {groups_.bind(sizes.segments)}),
         sum_down_columns_.scratch_bytes(count, {rows_.bind(sizes.rows), groups_.bind(sizes.columns)}),
         histogram_.scratch_bytes(count, {groups_.bind(sizes.bins)})});
  }

  // Few tests need the rest, so they build their plans when called.

  void gather(words_in values, indices_in indices, uint32_t* out, call how) const override {
    const jit::buffer<const int64_t> positions;
    const jit::plan plan =
        jit::build_transform(target_, jit::permutation_iterator(in_, positions), out_, jit::identity{});
    plan.compute(ssize(indices), {in_.bind(values), positions.bind(indices), out_.bind(out, ssize(indices))},
                 options_of(how));
  }

  void sum_indices_by_offsets(int64_t count, indices_in offsets, uint64_t* out, call how) const override {
    const jit::counting_iterator<uint64_t> indices;
    const jit::buffer<uint64_t> sums;
    const jit::plan plan =
        jit::build_segmented_reduce(target_, indices, jit::offset_segments(offsets_, groups_), sums);
    const int64_t segments = ssize(offsets) - 1;
    plan.compute(count,
                 {indices.bind(0), offsets_.bind(offsets), groups_.bind(segments), sums.bind(out, segments)},
                 options_of(how));
  }

  void select_positive_indices(int64_t count, uint8_t* digests, int64_t* out_count, call how) const override {
    const jit::counting_iterator<int64_t> indices;
    const jit::buffer<uint8_t> bytes;
    const jit::op digest = jit::make_op<uint8_t>("[](int64_t index) { return index ^ (index >> 32); }");
    const jit::op is_positive = jit::make_op<bool>("[](int64_t index) { return index > 0; }");
    const jit::plan plan = jit::build_select(target_, indices, jit::transform_output_iterator(bytes, digest),
                                             out_count_, is_positive);
    plan.compute(count, {indices.bind(0), bytes.bind(digests, count), out_count_.bind(out_count, 1)},
                 options_of(how));
  }

  void histogram_of_indices(int64_t count, int64_t bin_width, std::span<int64_t> out,
                            call how) const override {
    const jit::counting_iterator<int64_t> indices;
    const jit::value<int64_t> lower;
    const jit::value<int64_t> upper;
    const jit::buffer<int64_t> counts;
    const jit::plan plan =
        jit::build_histogram(target_, indices, jit::even_bins(groups_, lower, upper), counts);
    const int64_t bins = ssize(out);
    plan.compute(
        count,
        {indices.bind(0), groups_.bind(bins), lower.bind(0), upper.bind(bins * bin_width), counts.bind(out)},
        options_of(how));
  }

 private:
  jit::target target_;

  jit::buffer<const uint32_t> in_;
  jit::buffer<uint32_t> out_;
  jit::size groups_;  // How many segments, columns or bins.

  jit::buffer<int64_t> out_count_;
  jit::buffer<const int64_t> future_count_;
  jit::plan select_odd_ = jit::build_select(target_, in_, out_, out_count_,
                                            jit::make_op<bool>("[](uint32_t item) { return item % 2; }"));
  jit::plan running_sum_ = jit::build_inclusive_scan(target_, in_, out_, jit::plus{}, jit::no_init,
                                                     {.future_count = future_count_});

  jit::buffer<const int64_t> offsets_;
  jit::buffer<const int64_t> ends_;
  jit::size rows_;
  jit::plan sum_by_offsets_ =
      jit::build_segmented_reduce(target_, in_, jit::offset_segments(offsets_, groups_), out_);
  jit::plan sum_by_ranges_ =
      jit::build_segmented_reduce(target_, in_, jit::range_segments(offsets_, ends_, groups_), out_);
  jit::plan sum_down_columns_ =
      jit::build_segmented_inclusive_scan(target_, in_, jit::column_segments(rows_, groups_), out_);

  jit::buffer<const uint32_t> edges_;
  jit::buffer<double> counts_;
  jit::plan histogram_ = jit::build_histogram(target_, in_, jit::bin_edges(edges_, groups_), counts_);
};

}  // namespace

std::unique_ptr<grouping_route> make_c_abi_grouping_route() {
  return std::make_unique<c_abi_grouping_route>();
}

}  // namespace lanefold::test
