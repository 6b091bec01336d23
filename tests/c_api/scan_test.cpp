#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include "c_api/support/backend_test.hpp"
#include "c_api/support/interval.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(Scan);

TEST_P(Scan, JoinsOnlyNeighboursAndInOrderWhateverScratchHolds) {
  const jit::buffer<interval> in, out, total;
  const auto join = join_intervals();
  const jit::plan scan = jit::build_inclusive_scan(target(), in, out, join, jit::no_init, {.total = total});
  for (const int64_t count : deep_counts(sizeof(interval))) {
    const auto items = upload(unit_intervals(count));
    const auto results = blank<interval>(count);
    const auto whole = blank<interval>(1);
    const auto violated = upload<int32_t>({0});
    const auto scratch = blank<std::byte>(static_cast<int64_t>(scan.scratch_bytes(count)));
    scan.compute(count, {in.bind(items), out.bind(results), total.bind(whole), join.bind(violated.data())},
                 {.scratch = scratch});
    ASSERT_TRUE(same_items(results.read(), intervals_from_zero(count, 1)));
    ASSERT_EQ(whole.front(), (interval{0, static_cast<int32_t>(count)}));
    ASSERT_EQ(violated.front(), 0) << count;
  }
}

TEST_P(Scan, FoldsAnExclusiveInitOnceAndOnTheLeft) {
  const jit::buffer<interval> in, out;
  const jit::value<interval> init;
  const auto join = join_intervals();
  const jit::plan scan = jit::build_exclusive_scan(target(), in, out, join, init);
  for (const int64_t count : border_counts(sizeof(interval))) {
    const auto items = upload(unit_intervals(count, 7));
    const auto results = blank<interval>(count);
    const auto violated = upload<int32_t>({0});
    scan.compute(count, {in.bind(items), out.bind(results), init.bind({0, 7}), join.bind(violated.data())});
    ASSERT_TRUE(same_items(results.read(), intervals_from_zero(count, 7)));
    ASSERT_EQ(violated.front(), 0) << count;
  }
}

TEST_P(Scan, AddsAValueInitOnce) {
  const jit::buffer<int32_t> in, out;
  const jit::value<int32_t> init;
  const jit::plan scan = jit::build_inclusive_scan(target(), in, out, jit::plus{}, init);
  const int64_t count = 100'000;
  const auto ones = upload(vector<int32_t>(count, 1));
  const auto sums = blank<int32_t>(count);
  scan.compute(count, {in.bind(ones), out.bind(sums), init.bind(7)});
  EXPECT_TRUE(
      same_items(sums.read(), tabulate(count, [](int64_t i) { return static_cast<int32_t>(i + 8); })));
}

TEST_P(Scan, ReadsAFutureInitOnceAndBeforeAnyOutput) {
  const jit::buffer<int32_t> in, out;
  const jit::future<int32_t> init;
  const jit::plan scan = jit::build_inclusive_scan(target(), in, out, jit::plus{}, init);
  const int64_t count = 100'000;
  const auto ones = upload(vector<int32_t>(count, 1));
  const auto expected = tabulate(count, [](int64_t i) { return static_cast<int32_t>(i + 8); });
  for (const int64_t init_position : {int64_t{0}, count / 2, count - 1}) {
    const auto sums = upload(vector<int32_t>(count, 7));
    scan.compute(count, {in.bind(ones), out.bind(sums), init.bind(sums.data() + init_position, 1)});
    EXPECT_TRUE(same_items(sums.read(), expected)) << init_position;
  }
}

// One plan that several cases share, since each new plan costs a compile.
struct exclusive_sum {
  jit::buffer<int32_t> in{}, out{}, init{}, total{};
  jit::plan plan =
      jit::build_exclusive_scan(BackendTest::target(), in, out, jit::plus{}, init, {.total = total});

  void operator()(std::span<int32_t> items, std::span<int32_t> sums, std::span<int32_t> start,
                  std::span<int32_t> end, const jit::call_options& options = {}) const {
    plan.compute(std::ssize(items), {in.bind(items), out.bind(sums), init.bind(start), total.bind(end)},
                 options);
  }
};

TEST_P(Scan, MakesRowOffsetsInOneCall) {
  const auto offsets = blank<int32_t>(4);
  const std::span<int32_t> all = offsets;
  exclusive_sum{}(upload<int32_t>({2, 0, 3}), all.first(3), upload<int32_t>({0}), all.last(1));
  EXPECT_EQ(offsets.read(), (vector{0, 2, 2, 5}));
}

TEST_P(Scan, RunsInPlace) {
  const exclusive_sum sum;
  const auto zero = upload<int32_t>({0});
  const auto total = blank<int32_t>(1);
  const auto few = upload<int32_t>({4, 1, 3});
  sum(few, few, zero, total);
  EXPECT_EQ(few.read(), (vector{0, 4, 5}));

  const int64_t count = backend() == jit::backend::simulator ? 1 << 16 : 1 << 22;
  const auto ones = upload(vector<int32_t>(count, 1));
  sum(ones, ones, zero, total);
  EXPECT_TRUE(same_items(ones.read(), tabulate(count, [](int64_t i) { return static_cast<int32_t>(i); })));
  EXPECT_EQ(total.front(), count);
}

TEST_P(Scan, CarriesOneItemFromChunkToChunk) {
  const exclusive_sum sum;
  const int64_t chunk = several_tiles();
  const auto values = random_items<int32_t>(3 * chunk);
  const auto items = upload(values);
  const auto carry = upload<int32_t>({5});
  for (int64_t start = 0; start < 3 * chunk; start += chunk) {
    const std::span part(items.data() + start, chunk);
    sum(part, part, carry, carry);
  }
  const auto expected = fold_serially(values, std::plus{}, 5);
  EXPECT_TRUE(same_items(items.read(), expected.exclusive));
  EXPECT_EQ(carry.front(), expected.total);
}

TEST_P(Scan, GivesTheTotalItsInitWhenThereAreNoItems) {
  const auto total = blank<int32_t>(1);
  exclusive_sum{}({}, {}, upload<int32_t>({7}), total);
  EXPECT_EQ(total.front(), 7);
}

TEST_P(Scan, TakesScratchOfExactlyTheSizeAskedForAtAnyAddress) {
  const exclusive_sum sum;
  const int64_t count = several_tiles();
  const auto values = random_items<int32_t>(count);
  const auto expected = fold_serially(values, std::plus{}, 0);
  for (std::size_t offset = 0; offset < 16; ++offset) {
    const auto scratch = blank<std::byte>(static_cast<int64_t>(sum.plan.scratch_bytes(count)), offset);
    const auto sums = blank<int32_t>(count);
    sum(upload(values), sums, upload<int32_t>({0}), blank<int32_t>(1), {.scratch = scratch});
    ASSERT_TRUE(same_items(sums.read(), expected.exclusive)) << offset;
    std::ignore = scratch.read();  // Checks its guards.
  }
}

TEST_P(Scan, ReusesScratchForEverySmallerCount) {
  const exclusive_sum sum;
  const vector<int64_t> counts = reversed(border_counts(sizeof(int32_t)));
  const auto scratch = blank<std::byte>(static_cast<int64_t>(sum.plan.scratch_bytes(counts.front())));
  for (const int64_t count : counts) {
    const auto values = random_items<int32_t>(count);
    const auto items = upload(values);
    sum(items, items, upload<int32_t>({0}), blank<int32_t>(1), {.scratch = scratch});
    ASSERT_TRUE(same_items(items.read(), fold_serially(values, std::plus{}, 0).exclusive));
  }
}

TEST_P(Scan, NeverAsksForLessScratchForMoreItems) {
  const exclusive_sum sum;
  std::size_t previous = 0;
  for (int64_t count = 0; count < int64_t{1} << 34; count += count / 50 + 1) {
    const std::size_t bytes = sum.plan.scratch_bytes(count);
    ASSERT_GE(bytes, previous) << count;
    previous = bytes;
  }
}

TEST_P(Scan, WritesOnlyItsOutputAtEveryOffset) {
  const jit::buffer<int32_t> in;
  const jit::buffer<int64_t> out;
  const jit::plan scan = jit::build_inclusive_scan(target(), in, out);
  const auto padded = upload<int64_t>({-1, -1, -1, -1});
  scan.compute(2, {in.bind(upload<int32_t>({3, 4})), out.bind(padded.data() + 1, 3)});
  EXPECT_EQ(padded.read(), (vector<int64_t>{-1, 3, 7, -1}));
  scan.compute(0, {in.bind(nullptr, 0), out.bind(padded)});
  EXPECT_EQ(padded.read(), (vector<int64_t>{-1, 3, 7, -1}));

  const int64_t count = several_tiles(sizeof(int64_t)) / 3;
  const auto expected = fold_serially(random_items<int64_t>(count), std::plus{}).inclusive;
  for (std::size_t in_offset = 0; in_offset < 16; ++in_offset) {
    const auto items = upload(random_items<int32_t>(count), in_offset);
    for (std::size_t out_offset = 0; out_offset < 16; ++out_offset) {
      const auto sums = blank<int64_t>(count, out_offset);
      scan.compute(count, {in.bind(items), out.bind(sums)});
      ASSERT_TRUE(same_items(sums.read(), expected)) << in_offset << ", " << out_offset;
    }
  }
}

TEST_P(Scan, DoesNotTakeZeroForTheIdentity) {
  const jit::buffer<int32_t> items;
  const jit::plan scan = jit::build_inclusive_scan(target(), items, items, jit::multiplies{});
  for (const int64_t count : {int64_t{2000}, 2000 + several_tiles()}) {
    vector<int32_t> factors(count, 1);
    factors[0] = 3;
    factors[1500] = 2;
    const auto products = upload(factors);
    scan.compute(count, {items.bind(products)});
    EXPECT_TRUE(same_items(products.read(), tabulate(count, [](int64_t i) { return i < 1500 ? 3 : 6; })));
  }
}

}  // namespace
}  // namespace lanefold::test
