// Histograms, binary searches, extrema and for_each.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "c_api/support/backend_test.hpp"
#include "c_api/support/interval.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint8_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(Histogram);
LANEFOLD_BACKEND_SUITE(Search);
LANEFOLD_BACKEND_SUITE(EveryLevel);

TEST_P(Histogram, EvenBinsTakeTheirCountAndRangeFromEachCall) {
  const jit::buffer<int32_t> in, out;
  const jit::size bin_count;
  const jit::value<int32_t> lower, upper;
  const jit::plan histogram =
      jit::build_histogram(target(), in, jit::even_bins(bin_count, lower, upper), out);
  const int64_t count = several_tiles();
  const vector<int32_t> values = random_items<int32_t>(count);
  const auto samples = upload(values, 1);
  const auto run = [&](int64_t bins, int32_t low, int32_t high, std::span<int32_t> counts) {
    histogram.compute(
        count, {in.bind(samples), bin_count.bind(bins), lower.bind(low), upper.bind(high), out.bind(counts)});
  };
  for (const auto& [bins, low, high] : {std::tuple{7, 10, 90}, {1, -5, 50}, {13'000, 0, 99}}) {
    vector<int32_t> expected(bins);
    for (const int32_t x : values) {
      if (x >= low && x < high) ++expected[(x - low) * bins / (high - low)];
    }
    const auto counts = blank<int32_t>(bins);
    run(bins, low, high, counts);
    EXPECT_TRUE(same_items(counts.read(), expected)) << bins;
  }

  const auto counts = blank<int32_t>(4);
  EXPECT_TRUE(throws([&] { run(0, 0, 9, counts); }, error_code::invalid, {"at least one bin"}));
  EXPECT_TRUE(throws([&] { run(int64_t{1} << 31, 0, 9, counts); }, error_code::unsupported, {"at most"}));
  EXPECT_TRUE(throws([&] { run(4, 9, 9, counts); }, error_code::invalid, {"out of order"}));
  EXPECT_TRUE(throws([&] { run(5, 0, 9, counts); }, error_code::invalid, {"holds 4 items", "needs 5"}));
  EXPECT_TRUE(throws([&] { run(4, 0, 9, samples); }, error_code::invalid, {"the output overlaps the input"}));
  const auto with_wide_level = [&] {
    histogram.compute(count, {in.bind(samples), bin_count.bind(4), lower.bind(0),
                              upper.bind_bytes(&count, sizeof count), out.bind(counts)});
  };
  EXPECT_TRUE(throws(with_wide_level, error_code::invalid, {"upper end", "8 bytes instead of 4"}));
  EXPECT_TRUE(counts.is_untouched());
}

TEST_P(Histogram, EdgesCountThroughScratchIntoAnyOutput) {
  const jit::buffer<float> in;
  const jit::buffer<double> edges;
  const jit::buffer<uint8_t> out;
  const jit::size bin_count;
  const jit::plan histogram = jit::build_histogram(
      target(), in, jit::bin_edges(edges, bin_count, jit::upper_edge::included), jit::reverse_iterator(out));
  const auto samples = upload<float>({0, 0.5F, 1, NAN, 8, 9, -1, 7, 2});
  const auto counts = blank<uint8_t>(3);
  const std::size_t bytes = histogram.scratch_bytes(9, {bin_count.bind(3)});
  const auto scratch = blank<std::byte>(static_cast<int64_t>(bytes), 1);
  const auto run = [&](int64_t count, const vector<double>& levels) {
    histogram.compute(count,
                      {in.bind(samples), edges.bind(upload(levels)), bin_count.bind(3), out.bind(counts)},
                      {.scratch = scratch});
  };
  EXPECT_TRUE(throws([&] { run(9, {0, 1, 2}); }, error_code::invalid, {"edges", "holds 3 items", "needs 4"}));
  if (backend() != jit::backend::cuda) {  // There it takes the checked mode.
    EXPECT_TRUE(throws([&] { run(9, {0, 2, 1, 0}); }, error_code::invalid, {"out of order", "bin 1"}));
    EXPECT_TRUE(throws([&] { run(0, {0, 1, 2, NAN}); }, error_code::invalid, {"out of order", "bin 2"}));
  }
  if (backend() != jit::backend::host) {
    EXPECT_GE(histogram.scratch_bytes(9, {bin_count.bind(1003)}), bytes + 1000 * sizeof(int64_t));
  }
  EXPECT_TRUE(counts.is_untouched());

  run(9, {0, 1, 2, 8});
  EXPECT_EQ(counts.read(), (vector<uint8_t>{3, 1, 2}));
  run(0, {0, 1, 2, 8});
  EXPECT_EQ(counts.read(), (vector<uint8_t>{0, 0, 0}));
  std::ignore = scratch.read();  // Checks its guards.
}

// The library reads the ends of the range itself, to check them. `one` and `hundred` are those numbers in the
// type, and `other` is one that a reader of the wrong type would put on the wrong side of `one`.
template <class Bits>
void expect_levels(jit::scalar kind, Bits one, Bits hundred, Bits other, bool is_other_below_one) {
  SCOPED_TRACE(static_cast<int>(kind));
  const jit::buffer<int32_t> in, out;
  const jit::size bin_count;
  const jit::value<Bits> lower(jit::scalar_type(kind)), upper(jit::scalar_type(kind));
  const jit::plan histogram = jit::build_histogram(
      BackendTest::target(), in, jit::even_bins(bin_count, lower, upper, jit::upper_edge::included), out);
  const auto counts = BackendTest::blank<int32_t>(2);
  const auto run = [&](Bits low, Bits high) {
    histogram.compute(6, {in.bind(BackendTest::upload<int32_t>({0, 1, 50, 51, 99, 100})), bin_count.bind(2),
                          lower.bind(low), upper.bind(high), out.bind(counts)});
  };
  run(one, hundred);
  EXPECT_EQ(counts.read(), (vector{2, 3}));
  const auto [smaller, larger] = is_other_below_one ? std::pair(other, one) : std::pair(one, other);
  run(smaller, larger);
  EXPECT_TRUE(
      throws([&, low = larger, high = smaller] { run(low, high); }, error_code::invalid, {"out of order"}));
}

TEST_P(EveryLevel, IsReadAsItsOwnType) {
  expect_levels<std::int8_t>(jit::scalar::i8, 1, 100, -1, true);
  expect_levels<std::int16_t>(jit::scalar::i16, 1, 100, INT16_MIN + 2, true);
  expect_levels<int32_t>(jit::scalar::i32, 1, 100, INT32_MIN + 2, true);
  expect_levels<int64_t>(jit::scalar::i64, 1, 100, INT64_MIN + 2, true);
  expect_levels<uint8_t>(jit::scalar::u8, 1, 100, 0x80, false);
  expect_levels<std::uint16_t>(jit::scalar::u16, 1, 100, 0x8000, false);
  expect_levels<std::uint32_t>(jit::scalar::u32, 1, 100, 1U << 31, false);
  expect_levels<std::uint64_t>(jit::scalar::u64, 1, 100, 1ULL << 63, false);
  expect_levels<std::uint16_t>(jit::scalar::f16, 0x3C00, 0x5640, 0xBC00, true);
  expect_levels<std::uint16_t>(jit::scalar::bf16, 0x3F80, 0x42C8, 0x7E00, false);
  expect_levels<float>(jit::scalar::f32, 1, 100, -1, true);
  expect_levels<double>(jit::scalar::f64, 1, 100, -1e300, true);
}

TEST_P(Search, LowerBoundsMayReplaceTheirQueriesButNotTheSortedItems) {
  const jit::buffer<int32_t> sorted, in, out;
  const jit::size sorted_count;
  const jit::plan search = jit::build_lower_bound(target(), sorted, sorted_count, in, out);
  vector<int32_t> ascending = random_items<int32_t>(150, 90);
  std::ranges::sort(ascending);
  const vector<int32_t> values = random_items<int32_t>(several_tiles());
  const auto table = upload(ascending), queries = upload(values);
  const auto run = [&](int64_t table_count, int64_t count, const array<int32_t>& to) {
    search.compute(count,
                   {sorted.bind(table), sorted_count.bind(table_count), in.bind(queries), out.bind(to)});
  };
  EXPECT_TRUE(throws([&] { run(151, 3, queries); }, error_code::invalid, {"the sorted input", "needs 151"}));
  EXPECT_TRUE(throws([&] { run(-1, 3, queries); }, error_code::invalid, {"sorted items is negative"}));
  EXPECT_TRUE(throws([&] { run(150, 3, table); }, error_code::invalid, {"overlaps the sorted input"}));
  run(140, std::ssize(values), queries);
  ascending.resize(140);
  EXPECT_TRUE(same_items(queries.read(), tabulate(std::ssize(values), [&](int64_t index) {
                           return static_cast<int32_t>(std::ranges::lower_bound(ascending, values[index]) -
                                                       ascending.begin());
                         })));
  run(0, 1, queries);
  EXPECT_EQ(queries.front(), 0);
}

TEST_P(Search, TakesItsRowsFromEachCall) {
  const jit::buffer<int32_t> sorted, in, out;
  const jit::size sorted_count, row_count;
  const jit::plan search = jit::build_upper_bound_by_row(target(), sorted, sorted_count, in, out, row_count);
  const auto table = upload<int32_t>({1, 2, 3, 4, 5, 6}), queries = upload<int32_t>({5, 2, 3, 4, 6, 0});
  const auto places = blank<int32_t>(6);
  const auto run = [&](int64_t table_count, int64_t rows) {
    search.compute(6, {sorted.bind(table), sorted_count.bind(table_count), row_count.bind(rows),
                       in.bind(queries), out.bind(places)});
    return places.read();
  };
  EXPECT_EQ(run(6, 2), (vector{3, 2, 3, 1, 3, 0}));
  EXPECT_EQ(run(6, 3), (vector{2, 2, 1, 2, 2, 0}));
  EXPECT_TRUE(throws([&] { run(4, 4); }, error_code::invalid, {"6 queries do not make 4 rows"}));
  EXPECT_TRUE(throws([&] { run(8, 2); }, error_code::invalid, {"the sorted input", "needs 8"}));
}

TEST_P(Search, AnUpperBoundGivesItsOrderingTheQueryFirst) {
  const jit::counting_iterator<int64_t> sorted;
  const jit::buffer<interval> in;
  const jit::buffer<int64_t> out;
  const jit::size sorted_count;
  const auto ends_before = jit::make_stateful_op<bool, int64_t>(
      "[](int64_t shift, interval query, int64_t item) { return query.end + shift < item; }");
  const auto places = blank<int64_t>(2);
  constexpr int64_t shift = INT64_MAX - 10;
  jit::build_upper_bound(target(), sorted, sorted_count, in, out, ends_before)
      .compute(2, {sorted.bind(0), sorted_count.bind(INT64_MAX),
                   in.bind(upload<interval>({{0, -5}, {0, 10}})), out.bind(places), ends_before.bind(shift)});
  EXPECT_EQ(places.read(), (vector{shift - 4, INT64_MAX}));
}

TEST_P(Search, ArgMaxFindsTheFirstLargestOrTheFirstNan) {
  const jit::buffer<float> in;
  const jit::buffer<double> out;
  const jit::buffer<int32_t> out_index;
  const jit::plan search = jit::build_arg_max(target(), in, out, out_index);
  const auto largest = blank<double>(1);
  const auto index = blank<int32_t>(1);
  const auto run = [&](const vector<float>& items) {
    search.compute(std::ssize(items), {in.bind(upload(items, 1)), out.bind(largest), out_index.bind(index)});
  };
  EXPECT_TRUE(throws([&] { run({}); }, error_code::invalid, {"of no items"}));

  vector<float> values = random_items<float>(several_tiles());
  values[70] = values.back() = 200;
  run(values);
  EXPECT_EQ(largest.front(), 200);
  EXPECT_EQ(index.front(), 70);
  values[90] = values.back() = NAN;
  run(values);
  EXPECT_TRUE(std::isnan(largest.front()));
  EXPECT_EQ(index.front(), 90);
}

TEST_P(Search, ArgMinOrdersAZipByItsFieldsInTurn) {
  const jit::buffer<int32_t> first, out_index;
  const jit::buffer<uint8_t> second;
  const jit::buffer<interval> out;
  const auto smallest = blank<interval>(1);
  const auto index = blank<int32_t>(1);
  jit::build_arg_min(target(), jit::zip_iterator(first, second), out, out_index)
      .compute(5, {first.bind(upload<int32_t>({3, 2, 2, 2, 4})),
                   second.bind(upload<uint8_t>({0, 9, 8, 8, 0})), out.bind(smallest), out_index.bind(index)});
  EXPECT_EQ(smallest.front(), (interval{2, 8}));
  EXPECT_EQ(index.front(), 2);
}

TEST_P(Search, ForEachCallsAnOpWithNoResultOnceForEachItem) {
  const jit::counting_iterator<int32_t> indices;
  const jit::buffer<int32_t> amounts;
  const jit::stateful_op<int32_t*> visit(
      {.entry = "[](int* sums, auto item) { add(sums + item.value_0, item.value_1); }",
       .callees = {{"add", jit::make_op<void>("[](int* sum, int amount) { *sum += amount; }")}}});
  const int64_t count = several_tiles();
  const vector<int32_t> values = random_items<int32_t>(count);
  const auto sums = upload(vector<int32_t>(count, 1000));
  jit::build_for_each(target(), jit::zip_iterator(indices, amounts), visit)
      .compute(count, {indices.bind(0), amounts.bind(upload(values, 1)), visit.bind(sums.data())});
  EXPECT_TRUE(same_items(sums.read(), tabulate(count, [&](int64_t index) { return 1000 + values[index]; })));
}

}  // namespace
}  // namespace lanefold::test
