// Scans and reduces by segments and by key: what each description means, and what each call must give.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "c_api/support/backend_test.hpp"
#include "c_api/support/interval.hpp"
#include "c_api/support/runs.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::uint8_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(Segments);
LANEFOLD_BACKEND_SUITE(ByKey);

// From 0 to `count`: empty segments, short ones, and one of half the items.
vector<int32_t> ragged_offsets(int64_t count) {
  vector<int32_t> offsets = random_items<int32_t>(count / 8, static_cast<unsigned>(count / 2));
  offsets.insert(offsets.end(), {0, 0, static_cast<int32_t>(count), static_cast<int32_t>(count)});
  std::ranges::sort(offsets);
  return offsets;
}

template <class Item, class Op>
vector<folds<Item>> fold_each(const vector<Item>& items, const vector<int32_t>& offsets, Op op,
                              const std::type_identity_t<std::optional<Item>>& init = std::nullopt) {
  return tabulate(std::ssize(offsets) - 1, [&](int64_t segment) {
    return fold_serially(vector(items.begin() + offsets[segment], items.begin() + offsets[segment + 1]), op,
                         init);
  });
}

template <class Item>
vector<Item> joined(const vector<folds<Item>>& segments, vector<Item> folds<Item>::* scan) {
  vector<Item> all;
  for (const folds<Item>& each : segments) all.insert(all.end(), (each.*scan).begin(), (each.*scan).end());
  return all;
}

template <class Item>
vector<Item> totals(const vector<folds<Item>>& segments) {
  return tabulate(std::ssize(segments),
                  [&](int64_t index) { return segments[index].total.value_or(Item{}); });
}

interval join_ends(interval left, interval right) { return {left.begin, right.end}; }

TEST_P(Segments, AScanByOffsetsJoinsStructsInOrderAndInPlace) {
  const jit::buffer<interval> items;
  const jit::buffer<int32_t> offsets;
  const jit::size segment_count;
  const auto join = join_intervals();
  const jit::plan scan = jit::build_segmented_inclusive_scan(
      target(), items, jit::offset_segments(offsets, segment_count), items, join);

  const int64_t count = several_tiles(sizeof(interval));
  const vector<int32_t> borders = ragged_offsets(count);
  const auto values = upload(unit_intervals(count), 1);
  const auto violated = upload<int32_t>({0});
  const auto segments = segment_count.bind(std::ssize(borders) - 1);
  const auto scratch = blank<std::byte>(static_cast<int64_t>(scan.scratch_bytes(count, {segments})), 3);
  scan.compute(count,
               {items.bind(values), offsets.bind(upload(borders)), segments, join.bind(violated.data())},
               {.scratch = scratch});
  EXPECT_TRUE(same_items(values.read(), joined(fold_each(unit_intervals(count), borders, join_ends),
                                               &folds<interval>::inclusive)));
  EXPECT_EQ(violated.front(), 0);
  std::ignore = scratch.read();  // Checks its guards.
}

struct sums_by_offsets {
  jit::buffer<uint8_t> in;
  jit::buffer<int32_t> offsets, out;
  jit::size segment_count;
  jit::plan plan = jit::build_segmented_reduce(BackendTest::target(), in,
                                               jit::offset_segments(offsets, segment_count), out);
};

TEST_P(Segments, AReduceByOffsetsWidensToItsOutputAndGivesEmptySegmentsZero) {
  const sums_by_offsets sums;
  const int64_t count = several_tiles();
  const vector<int32_t> borders = ragged_offsets(count);
  const auto results = blank<int32_t>(std::ssize(borders) - 1);
  sums.plan.compute(count,
                    {sums.in.bind(upload(random_items<uint8_t>(count))), sums.offsets.bind(upload(borders)),
                     sums.segment_count.bind(std::ssize(results)), sums.out.bind(results)});
  EXPECT_TRUE(
      same_items(results.read(), totals(fold_each(random_items<int32_t>(count), borders, std::plus{}))));

  const auto of_no_items = blank<int32_t>(2);
  sums.plan.compute(0, {sums.in.bind(nullptr, 0), sums.offsets.bind(upload<int32_t>({0, 0, 0})),
                        sums.segment_count.bind(2), sums.out.bind(of_no_items)});
  EXPECT_EQ(of_no_items.read(), (vector{0, 0}));
}

TEST_P(Segments, RefusesBadSizesAndShortOrOverlappingOperands) {
  const sums_by_offsets sums;
  const auto items = upload<uint8_t>({1, 2, 3, 4});
  const auto borders = upload<int32_t>({0, 1, 2, 4});
  const auto results = blank<int32_t>(3);
  const auto calling = [&](jit::binding offsets, jit::binding segments, jit::binding out) {
    return [=, &sums, &items] { sums.plan.compute(4, {sums.in.bind(items), offsets, segments, out}); };
  };
  const jit::binding offsets = sums.offsets.bind(borders), out = sums.out.bind(results);
  const auto three = sums.segment_count.bind(3);
  const int32_t narrow = 3;
  EXPECT_TRUE(throws(calling(offsets, sums.segment_count.bind_bytes(&narrow, sizeof narrow), out),
                     error_code::invalid, {"the number of segments", "4 bytes instead of 8"}));
  EXPECT_TRUE(throws(calling(offsets, sums.segment_count.bind_bytes(nullptr, 8), out), error_code::invalid,
                     {"null"}));
  EXPECT_TRUE(throws(calling(offsets, sums.segment_count.bind(-1), out), error_code::invalid,
                     {"segments is negative"}));
  EXPECT_TRUE(
      throws(calling(offsets, sums.segment_count.bind(INT64_MAX), out), error_code::invalid, {"segments"}));
  EXPECT_TRUE(throws(calling(sums.offsets.bind(borders.data(), 3), three, out), error_code::invalid,
                     {"offsets", "holds 3 items", "needs 4"}));
  EXPECT_TRUE(throws(calling(offsets, three, sums.out.bind(results.data(), 2)), error_code::invalid,
                     {"the output", "holds 2 items", "needs 3"}));
  EXPECT_TRUE(
      throws(calling(offsets, three, sums.out.bind(borders)), error_code::invalid, {"overlaps", "offsets"}));
  EXPECT_TRUE(throws([&] { std::ignore = sums.plan.scratch_bytes(4); }, error_code::invalid,
                     {"nothing is bound", "a size"}));
  EXPECT_TRUE(results.is_untouched());

  sums.plan.compute(4, {sums.in.bind(items), sums.offsets.bind(nullptr, 0), sums.segment_count.bind(0),
                        sums.out.bind(nullptr, 0)});
  calling(offsets, three, out)();
  EXPECT_EQ(results.read(), (vector{1, 2, 7}));
}

TEST_P(Segments, RangesComeFromAnyIteratorsAndStartFromAFutureInit) {
  const jit::buffer<int32_t> in;
  const jit::buffer<int64_t> begins;
  const jit::buffer<uint32_t> ends;
  const jit::future<int32_t> init;
  const jit::buffer<int32_t> out;
  const jit::size segment_count;
  const jit::plan reduce = jit::build_segmented_reduce(
      target(), in, jit::range_segments(jit::reverse_iterator(begins), ends, segment_count),
      jit::transform_output_iterator(out, jit::negate{}), jit::plus{}, init);

  const int64_t count = several_tiles();
  const auto results = blank<int32_t>(4);
  const auto run = [&](const jit::call_options& options, int32_t* start) {
    reduce.compute(count,
                   {in.bind(upload(vector<int32_t>(count, 2))), begins.bind(upload<int64_t>({3, 7, 0, 10})),
                    ends.bind(upload<uint32_t>({12, static_cast<uint32_t>(count), 7, 11})),
                    segment_count.bind(4), out.bind(results), init.bind(start, 1)},
                   options);
  };
  const auto hundred = upload<int32_t>({100});
  const auto scratch =
      blank<std::byte>(static_cast<int64_t>(reduce.scratch_bytes(count, {segment_count.bind(4)})), 1);
  EXPECT_TRUE(throws([&] { run({}, results.data()); }, error_code::invalid, {"overlaps the init"}));
  if (backend() != jit::backend::host) {
    EXPECT_TRUE(throws([&] { run({.scratch = {scratch.data(), scratch.size() - 1}}, hundred.data()); },
                       error_code::invalid, {"too little scratch"}));
  }
  run({.scratch = scratch}, hundred.data());
  EXPECT_EQ(results.read(), (vector<int32_t>{-104, static_cast<int32_t>(-100 - 2 * count), -100, -116}));
  std::ignore = scratch.read();
}

TEST_P(Segments, AnExclusiveScanOfFixedLengthsUsesItsAccumulator) {
  const jit::buffer<int32_t> in;
  const jit::buffer<int32_t> out;
  const jit::value<int32_t> init;
  const jit::size length;
  const jit::plan scan =
      jit::build_segmented_exclusive_scan(target(), in, jit::fixed_segments(length), out, jit::plus{}, init,
                                          {.accumulator = jit::type_of<uint8_t>()});
  const int64_t count = several_tiles(1);
  const auto items = upload(random_items<int32_t>(count));
  const auto results = blank<int32_t>(count);
  const auto run = [&](int64_t items_in_each) {
    scan.compute(count, {in.bind(items), length.bind(items_in_each), out.bind(results), init.bind(7)});
  };
  EXPECT_TRUE(throws([&] { run(0); }, error_code::invalid, {"length 0"}));
  EXPECT_TRUE(throws([&] { run(-2); }, error_code::invalid, {"length is negative"}));
  for (const int64_t each : {int64_t{1}, int64_t{19}, count - 5, INT64_MAX}) {
    run(each);
    vector<int32_t> borders =
        tabulate((count - 1) / each + 1, [&](int64_t index) { return static_cast<int32_t>(index * each); });
    borders.push_back(static_cast<int32_t>(count));
    const vector<uint8_t> wrapped =
        joined(fold_each(random_items<uint8_t>(count), borders, std::plus{}, 7), &folds<uint8_t>::exclusive);
    EXPECT_TRUE(same_items(results.read(), vector<int32_t>(wrapped.begin(), wrapped.end()))) << each;
  }
}

TEST_P(Segments, AReduceOfColumnsGoesFromAZipToAZip) {
  const jit::buffer<int32_t> in;
  const jit::constant_iterator<int32_t> one;
  const jit::buffer<int32_t> out, out_rows;
  const jit::size length, width;
  const jit::plan reduce =
      jit::build_segmented_reduce(target(), jit::zip_iterator(in, one), jit::column_segments(length, width),
                                  jit::zip_iterator(out, out_rows));

  constexpr int64_t matrices = 2, columns = 5;
  const int64_t rows = several_tiles() / 2, count = matrices * rows * columns;
  const vector<int32_t> values = random_items<int32_t>(count);
  const auto sums = blank<int32_t>(matrices * columns), row_counts = blank<int32_t>(matrices * columns);
  const auto scratch = blank<std::byte>(
      static_cast<int64_t>(reduce.scratch_bytes(count, {length.bind(rows), width.bind(columns)})));
  const auto run = [&](int64_t given_width, int64_t room) {
    reduce.compute(count,
                   {in.bind(upload(values)), one.bind(1), length.bind(rows), width.bind(given_width),
                    out.bind(sums), out_rows.bind(row_counts.data(), room)},
                   {.scratch = scratch});
  };
  EXPECT_TRUE(throws([&] { run(3, 10); }, error_code::invalid, {"no whole number of matrices"}));
  EXPECT_TRUE(throws([&] { run(-5, 10); }, error_code::invalid, {"width is negative"}));
  EXPECT_TRUE(throws([&] { run(columns, 9); }, error_code::invalid, {"holds 9 items", "needs 10"}));
  run(columns, 10);

  vector<int32_t> expected(matrices * columns);
  for (int64_t index = 0; index < count; ++index)
    expected[index / (rows * columns) * columns + index % columns] += values[index];
  EXPECT_EQ(sums.read(), expected);
  EXPECT_EQ(row_counts.read(), vector(expected.size(), static_cast<int32_t>(rows)));
  std::ignore = scratch.read();
}

TEST_P(ByKey, AScanComparesStructKeysThroughAnOpWithState) {
  const jit::buffer<interval> keys;
  const jit::buffer<int32_t> items;
  const jit::value<int32_t> init;
  // It holds only for neighbours that come in order.
  const auto adjoin_within = jit::make_stateful_op<bool, int32_t>(
      "[](int period, interval left, interval right) { return left.end == right.begin && right.begin % "
      "period != 0; }");
  const jit::plan scan = jit::build_exclusive_scan_by_key(target(), keys, items, items, jit::plus{}, init,
                                                          {.key_equal = adjoin_within});
  const int64_t count = several_tiles();
  for (const int32_t period : {3, 1000}) {
    const auto values = upload(vector<int32_t>(count, 1));
    scan.compute(count, {keys.bind(upload(unit_intervals(count))), items.bind(values), init.bind(5),
                         adjoin_within.bind(period)});
    EXPECT_TRUE(same_items(values.read(), tabulate(count, [&](int64_t index) {
                             return static_cast<int32_t>(5 + index % period);
                           })));
  }
}

TEST_P(ByKey, AReduceOverZippedKeysWritesWhatFitsEachOutput) {
  const jit::buffer<int32_t> high, in;
  const jit::constant_iterator<uint8_t> low;
  const jit::buffer<interval> out_keys;
  const jit::buffer<int32_t> out, out_count;
  const jit::plan reduce = jit::build_reduce_by_key(target(), jit::zip_iterator(high, low), in, out_keys, out,
                                                    out_count, jit::maximum{});

  const int64_t count = several_tiles();
  const vector<int32_t> keys = random_items<int32_t>(count, 2), values = random_items<int32_t>(count);
  const vector<int32_t> borders = run_borders(keys);
  const int64_t runs = std::ssize(borders) - 1;
  const vector<int32_t> peaks =
      totals(fold_each(values, borders, [](int a, int b) { return std::max(a, b); }));
  for (const auto& [key_room, room] : {std::pair{runs, runs}, {runs / 2, runs - 1}, {runs, 0}}) {
    const auto first_keys = blank<interval>(key_room);
    const auto results = blank<int32_t>(room), run_count = blank<int32_t>(1);
    reduce.compute(count, {high.bind(upload(keys)), low.bind(9), in.bind(upload(values)),
                           out_keys.bind(first_keys), out.bind(results), out_count.bind(run_count)});
    EXPECT_EQ(run_count.front(), runs);
    EXPECT_TRUE(same_items(results.read(), first_of(peaks, room)));
    EXPECT_TRUE(same_items(first_keys.read(),
                           tabulate(key_room, [&](int64_t run) { return interval{keys[borders[run]], 9}; })));
  }
}

TEST_P(ByKey, RunLengthsAreConvertedAsTheyAreStored) {
  const jit::buffer<int32_t> in, out;
  const jit::buffer<double> out_lengths;
  const jit::buffer<int64_t> out_count;
  const jit::plan encode =
      jit::build_run_length_encode(target(), jit::reverse_iterator(in), out, out_lengths, out_count);
  const auto items = upload<int32_t>({5, 5, 5, 1, 2, 2});
  const auto values = blank<int32_t>(3);
  const auto lengths = blank<double>(3);
  const auto run_count = blank<int64_t>(1);
  const auto run = [&](int64_t count, const array<int32_t>& to, int64_t room_for_count) {
    encode.compute(count, {in.bind(items), out.bind(to), out_lengths.bind(lengths),
                           out_count.bind(run_count.data(), room_for_count)});
  };
  EXPECT_TRUE(throws([&] { run(6, items, 1); }, error_code::invalid, {"overlaps the input"}));
  EXPECT_TRUE(throws([&] { run(6, values, 0); }, error_code::invalid, {"the output of counts", "too short"}));
  run(0, values, 1);
  EXPECT_EQ(run_count.front(), 0);
  EXPECT_TRUE(values.is_untouched());
  run(6, values, 1);
  EXPECT_EQ(run_count.front(), 3);
  EXPECT_EQ(values.read(), (vector{2, 1, 5}));
  EXPECT_EQ(lengths.read(), (vector{2.0, 1.0, 3.0}));
}

TEST_P(Segments, OfRowsGoBackwardsFromTheirOwnInits) {
  const jit::buffer<int32_t> in, offsets, out, inits, totals;
  const jit::size segment_count, width;
  const jit::plan scan = jit::build_segmented_inclusive_scan(
      target(), in, jit::row_segments(offsets, segment_count, width), out, jit::plus{}, inits,
      {.init_per_segment = true, .total = totals, .reverse = true});
  const auto items = upload<int32_t>({1, 2, 3, 4, 5, 6});
  const auto borders = upload<int32_t>({0, 2, 2, 3});
  const auto starts = upload<int32_t>({10, 20, 30, 40, 50, 60});
  const auto prefixes = blank<int32_t>(6);
  const auto sums = blank<int32_t>(6);
  const auto run = [&](int64_t room) {
    scan.compute(6, {in.bind(items), offsets.bind(borders), segment_count.bind(3), width.bind(2),
                     out.bind(prefixes), inits.bind(starts), totals.bind(sums.data(), room)});
  };
  EXPECT_TRUE(throws([&] { run(5); }, error_code::invalid, {"the total", "the call needs 6"}));
  run(6);
  EXPECT_EQ(prefixes.read(), (vector{14, 26, 13, 24, 55, 66}));
  EXPECT_EQ(sums.read(), (vector{14, 26, 30, 40, 55, 66}));
}

}  // namespace
}  // namespace lanefold::test
