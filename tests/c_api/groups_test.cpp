// Folds of groups, and the histograms that are such folds.
#include <cstdint>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(Groups);

TEST_P(Groups, ScatterReduceTakesItsSizeFromEachCall) {
  const jit::buffer<int32_t> indices, in, out;
  const jit::size size;
  const jit::plan sum = jit::build_scatter_reduce(target(), indices, in, out, size);
  const auto shops = upload(vector{2, 0, 2, 3});
  const auto sales = upload(vector{5, 1, 7, 4});
  for (const int groups : {4, 5000}) {
    const auto totals = blank<int32_t>(groups);
    sum.compute(4, {indices.bind(shops), in.bind(sales), out.bind(totals), size.bind(groups)});
    vector expected{1, 0, 12, 4};
    expected.resize(groups);
    EXPECT_TRUE(same_items(totals.read(), expected));
  }
}

TEST_P(Groups, GroupByCountsGroupsBeyondItsOutputs) {
  const jit::buffer<int32_t> keys, in, out_keys, out, out_count;
  const jit::plan sum = jit::build_group_by(target(), keys, in, out_keys, out, out_count);
  // The second count is enough for a GPU to add without sorting.
  for (const int count : {300, 18'000}) {
    vector<int32_t> thirds(count);
    for (int at = 0; at < count; ++at) thirds[at] = 5 - at % 3;
    const auto items = upload(thirds);
    const auto distinct = blank<int32_t>(2), totals = blank<int32_t>(2), found = blank<int32_t>(1);
    sum.compute(count, {keys.bind(items), in.bind(items), out_keys.bind(distinct), out.bind(totals),
                        out_count.bind(found)});
    EXPECT_TRUE(same_items(found.read(), vector{3}));
    EXPECT_TRUE(same_items(distinct.read(), vector{3, 4}));
    EXPECT_TRUE(same_items(totals.read(), vector{count, count / 3 * 4}));
  }
}

TEST_P(Groups, HistogramsSumWeightsOrCountChannels) {
  const jit::buffer<int32_t> in, weights, edges, out;
  const jit::size bin_count, channels;
  const jit::bins bins = jit::bin_edges(edges, bin_count);
  const auto samples = upload(vector{0, 5, 1, 9, 6, 5});
  const auto levels = upload(vector{0, 4, 8});

  const auto sums = blank<int32_t>(2);
  jit::build_weighted_histogram(target(), in, weights, bins, out)
      .compute(6, {in.bind(samples), weights.bind(samples), edges.bind(levels), bin_count.bind(2),
                   out.bind(sums)});
  EXPECT_TRUE(same_items(sums.read(), vector{1, 16}));

  const jit::plan by_channel = jit::build_channel_histogram(target(), in, channels, bins, out);
  const auto counts = blank<int32_t>(4);
  const auto count_in = [&](int rows) {
    by_channel.compute(
        6, {in.bind(samples), channels.bind(rows), edges.bind(levels), bin_count.bind(2), out.bind(counts)});
  };
  count_in(2);
  EXPECT_TRUE(same_items(counts.read(), vector{2, 1, 0, 2}));
  EXPECT_TRUE(throws([&] { count_in(3); }, error_code::invalid, {"too short"}));
}

}  // namespace
}  // namespace lanefold::test
