// The sorts, against std::stable_sort. tests/templates covers their kernels in depth, and this their glue.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <numeric>
#include <tuple>
#include <vector>

#include "c_api/support/backend_test.hpp"
#include "c_api/support/interval.hpp"
#include "support/counting_allocator.hpp"

namespace lanefold::test {
namespace {

using std::int16_t;
using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(Sort);
LANEFOLD_BACKEND_SUITE(SortOperands);

// Past two tiles of either sort, whose tiles no target makes tiny.
constexpr int64_t many = 20'011;

// The indices of a stable sort by key_of(index), within each segment.
template <class KeyOf>
vector<int32_t> order_by(int64_t count, const KeyOf& key_of, vector<int32_t> offsets = {}) {
  if (offsets.empty()) offsets = {0, static_cast<int32_t>(count)};
  vector<int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t next = 1; next < offsets.size(); ++next) {
    std::ranges::stable_sort(order.begin() + offsets[next - 1], order.begin() + offsets[next], {}, key_of);
  }
  return order;
}

template <class Result, class Item>
vector<Result> gathered(const vector<Item>& items, const vector<int32_t>& order) {
  return tabulate(std::ssize(order), [&](int64_t at) { return static_cast<Result>(items[order[at]]); });
}

TEST_P(Sort, ATopKTakesItsKFromEachCall) {
  const jit::buffer<uint32_t> in, out;
  const jit::buffer<int32_t> out_indices;
  const jit::size k;
  const jit::plan top_k = jit::build_top_k(target(), in, out, out_indices, k, jit::greater{});
  const vector<uint32_t> values = random_items<uint32_t>(many, 1000);
  const auto given = upload(values);
  const auto run = [&](int64_t wanted, int64_t room) {
    const auto smallest = blank<uint32_t>(room);
    const auto indices = blank<int32_t>(room);
    top_k.compute(many, {in.bind(given), out.bind(smallest), out_indices.bind(indices), k.bind(wanted)});
    vector<int32_t> order = order_by(many, [&](int32_t at) { return values[at]; });
    order.resize(wanted);
    EXPECT_EQ(indices.read(), order);
    EXPECT_EQ(smallest.read(), gathered<uint32_t>(values, order));
  };
  run(1, 1);
  run(700, 700);
  EXPECT_TRUE(throws([&] { run(5, 4); }, error_code::invalid, {"too short", "needs 5"}));
  EXPECT_TRUE(throws([&] { run(many + 1, many + 1); }, error_code::invalid, {"k is 20012"}));
}

TEST_P(Sort, ARadixSortTakesItsBitsFromEachCall) {
  const jit::buffer<uint32_t> keys, out_keys;
  const jit::counting_iterator<int32_t> indices;
  const jit::buffer<int32_t> out;
  const jit::bit_range bits;
  const jit::plan sort =
      jit::build_radix_sort_by_key(target(), keys, indices, out_keys, out, jit::sort_order::descending, bits);
  constexpr int64_t count = 9001;
  const vector<uint32_t> values = random_items<uint32_t>(count, 1 << 30);
  const auto given = upload(values, 1), sorted = blank<uint32_t>(count);
  const auto moved = blank<int32_t>(count);
  const auto run = [&](int64_t begin, int64_t end, const jit::call_options& options = {}) {
    sort.compute(count,
                 {keys.bind(given), indices.bind(0), out_keys.bind(sorted), out.bind(moved),
                  bits.begin.bind(begin), bits.end.bind(end)},
                 options);
  };

  // The last would be a valid range if it were cut to 32 bits.
  for (const auto& range : {std::array<int64_t, 2>{-1, 8}, {9, 8}, {0, 33}, {0, (int64_t{1} << 32) + 8}}) {
    EXPECT_TRUE(throws([&] { run(range[0], range[1]); }, error_code::invalid, {"bit"})) << range[1];
  }
  const auto too_little = blank<std::byte>(64);
  if (backend() != jit::backend::host) {
    EXPECT_TRUE(throws([&] { run(0, 32, {.scratch = too_little}); }, error_code::invalid, {"scratch"}));
  }
  EXPECT_TRUE(sorted.is_untouched());

  for (const auto& range : {std::array{3, 14}, {7, 7}, {26, 32}}) {
    const int begin = range[0], end = range[1];
    const std::size_t bytes = sort.scratch_bytes(count, {bits.begin.bind(begin), bits.end.bind(end)});
    const auto scratch = blank<std::byte>(static_cast<int64_t>(bytes), 1);
    run(begin, end, {.scratch = scratch});
    const auto order =
        order_by(count, [&](int32_t at) { return -(int64_t{values[at]} >> begin) % (1 << (end - begin)); });
    EXPECT_TRUE(same_items(moved.read(), order)) << begin;
    EXPECT_TRUE(same_items(sorted.read(), gathered<uint32_t>(values, order))) << begin;
    std::ignore = scratch.read();  // Looks at its guards.
  }
}

TEST_P(Sort, SegmentsOfStructsInPlaceAndChecked) {
  jit::target checked = target();
  checked.checked = true;
  const jit::buffer<interval> items;
  const jit::buffer<int32_t> offsets;
  const jit::size segment_count;
  const auto by_remainder = jit::make_stateful_op<bool, int32_t>(
      "[](int32_t divisor, interval a, interval b) { return a.begin % divisor < b.begin % divisor; }");
  const jit::plan sort = jit::build_segmented_sort(
      checked, items, jit::offset_segments(offsets, segment_count), items, by_remainder);
  constexpr int32_t count = 3001;
  const vector<interval> values = unit_intervals(count);
  const auto memory = upload(values);
  const auto run = [&](const vector<int32_t>& borders) {
    const auto held = upload(borders);
    sort.compute(count, {items.bind(memory), offsets.bind(held), segment_count.bind(std::ssize(borders) - 1),
                         by_remainder.bind(7)});
    return memory.read();
  };
  EXPECT_TRUE(throws([&] { run({0, 20, 10}); }, error_code::invalid, {"segment 1"}));
  EXPECT_TRUE(throws([&] { run({0, count + 1}); }, error_code::invalid, {"segment 0"}));
  EXPECT_TRUE(same_items(memory.read(), values));

  const vector<int32_t> borders{5, 30, 30, 31, count - 20};
  const auto order = order_by(count, [](int32_t at) { return at % 7; }, borders);
  EXPECT_TRUE(same_items(run(borders), gathered<interval>(values, order)));
}

TEST_P(SortOperands, ZippedKeysCompareFieldByField) {
  const jit::buffer<int16_t> major;
  const jit::buffer<double> minor;
  const jit::iterator both = jit::zip_iterator(major, minor);
  const auto majors = random_items<int16_t>(many, 9);
  const auto minors = random_items<double>(many, 1000);
  const auto order = order_by(many, [&](int32_t at) { return std::tuple(-majors[at], -minors[at]); });
  for (const jit::plan& sort : {jit::build_merge_sort(target(), both, both, jit::greater{}),
                                jit::build_radix_sort(target(), both, both, jit::sort_order::descending)}) {
    const auto first = upload(majors, 1);
    const auto second = upload(minors);
    sort.compute(many, {major.bind(first), minor.bind(second)});
    EXPECT_TRUE(same_items(first.read(), gathered<int16_t>(majors, order)));
    EXPECT_TRUE(same_items(second.read(), gathered<double>(minors, order)));
  }
}

// Neither output could hold the items between two passes: one would round them, and one would change them.
TEST_P(SortOperands, OutputsThatConvertGetOnlyTheResult) {
  const jit::buffer<double> keys;
  const jit::buffer<float> out_keys;
  const jit::buffer<int32_t> in, out;
  const jit::iterator rounded =
      jit::transform_output_iterator(out_keys, jit::make_op<float>("[](double key) { return float(key); }"));
  const jit::iterator negated = jit::transform_output_iterator(out, jit::negate{});
  vector<double> values = random_items<double>(many, 4000);
  for (double& value : values) value = 1 + value / (1 << 30);
  const auto order = order_by(many, [&](int32_t at) { return values[at]; });
  const auto given = upload(values);
  const auto indices = upload(tabulate(many, [](int64_t at) { return static_cast<int32_t>(-at); }));
  for (const jit::plan& sort : {jit::build_radix_sort_by_key(target(), keys, in, rounded, negated),
                                jit::build_merge_sort_by_key(target(), keys, in, rounded, negated)}) {
    const auto sorted = blank<float>(many);
    const auto moved = blank<int32_t>(many);
    sort.compute(many, {keys.bind(given), in.bind(indices), out_keys.bind(sorted), out.bind(moved)});
    EXPECT_TRUE(same_items(sorted.read(), gathered<float>(values, order)));
    EXPECT_TRUE(same_items(moved.read(), order));
  }
}

TEST_P(SortOperands, RowsWithDiscardedKeysIntoAReversedOutput) {
  const jit::buffer<int32_t> keys, out;
  const jit::counting_iterator<int32_t> indices;
  const jit::size length;
  const jit::plan sort =
      jit::build_segmented_sort_by_key(target(), keys, indices, jit::fixed_segments(length),
                                       jit::discard_iterator<int32_t>(), jit::reverse_iterator(out));
  const auto values = random_items<int32_t>(many);
  const auto given = upload(values), moved = blank<int32_t>(many);
  for (const int64_t row : {1, 13, 9000}) {
    sort.compute(many, {keys.bind(given), indices.bind(0), length.bind(row), out.bind(moved)});
    auto order = order_by(many, [&](int32_t at) { return std::tuple(at / row, values[at]); });
    std::ranges::reverse(order);
    EXPECT_TRUE(same_items(moved.read(), order)) << row;
  }
}

TEST_P(SortOperands, ARadixSortInPlaceRefusesOtherOverlap) {
  const jit::buffer<int16_t> in, out;
  const jit::plan sort = jit::build_radix_sort(target(), in, out);
  vector<int16_t> values = random_items<int16_t>(many, 1 << 16);
  const auto memory = upload(values);
  const auto run = [&](int64_t count, int shift) {
    sort.compute(count, {in.bind(memory), out.bind(memory.data() + shift, many - shift)});
  };
  EXPECT_TRUE(throws([&] { run(many - 1, 1); }, error_code::invalid, {"overlaps"}));
  run(0, 0);
  EXPECT_TRUE(same_items(memory.read(), values));
  run(many, 0);
  std::ranges::sort(values);
  EXPECT_TRUE(same_items(memory.read(), values));
}

TEST_P(SortOperands, AnArgSortByEachKindOfOrder) {
  const jit::buffer<float> in;
  const jit::buffer<int32_t> out;
  const auto given = upload<float>({2, NAN, 0.0F, -3, -0.0F, 2});
  const auto ranking = [&](const jit::op& order) {
    const auto indices = blank<int32_t>(6);
    jit::build_arg_sort(target(), in, out, order).compute(6, {in.bind(given), out.bind(indices)});
    return indices.read();
  };
  EXPECT_EQ(ranking(jit::less{}), (vector{3, 2, 4, 0, 5, 1}));
  EXPECT_EQ(ranking(jit::greater{}), (vector{1, 0, 5, 2, 4, 3}));
  EXPECT_EQ(ranking(jit::make_op<bool>("[](float a, float b) { return a == 2 && b != 2; }")),
            (vector{0, 5, 1, 2, 3, 4}));
}

TEST_P(SortOperands, AnArgSortByAFutureCountNeedsRoomForTheIndicesOfItsBound) {
  const jit::buffer<float> in;
  const jit::buffer<std::uint8_t> out;
  const jit::future<int32_t> count;
  const jit::plan sort = jit::build_arg_sort(target(), in, out, jit::less{}, {.future_count = count});
  const auto given = upload(tabulate(300, [](int64_t at) { return static_cast<float>(-at); }));
  const auto indices = upload(vector<std::uint8_t>(300, 9));
  const auto three = upload<int32_t>({3});
  const auto run = [&](int64_t bound) {
    sort.compute(bound, {in.bind(given), out.bind(indices), count.bind(three.data(), 1)});
  };
  EXPECT_TRUE(throws([&] { run(300); }, error_code::invalid, {"indices of 300 items"}));
  run(256);
  vector<std::uint8_t> expected{2, 1, 0};
  expected.resize(300, 9);
  EXPECT_EQ(indices.read(), expected);
}

TEST(SortMisfit, IsRefusedInTheLibrarysOwnWords) {
  const jit::target host{jit::backend::host};
  const jit::buffer<int32_t> numbers;
  const jit::buffer<std::complex<float>> complexes;
  const jit::buffer<interval> structs;
  const jit::counting_iterator<int32_t> counting;
  const auto is_refused = [](const std::function<jit::plan()>& build, phrases wanted) {
    return throws(build, error_code::invalid, wanted);
  };
  EXPECT_TRUE(is_refused([&] { return jit::build_radix_sort(host, complexes, complexes); }, {"real"}));
  EXPECT_TRUE(
      is_refused([&] { return jit::build_radix_sort(host, structs, structs); }, {"zips", "interval"}));
  const jit::buffer<double> wide;
  const jit::iterator five = jit::zip_iterator(wide, wide, wide, wide, wide);
  EXPECT_TRUE(is_refused([&] { return jit::build_radix_sort(host, five, five); }, {"at most 32 bytes"}));
  EXPECT_TRUE(
      is_refused([&] { return jit::build_merge_sort(host, structs, structs); }, {"less", "interval"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_arg_sort(host, complexes, numbers, jit::less_equal{}); },
                         {"less_equal", "complex"}));
  EXPECT_TRUE(
      is_refused([&] { return jit::build_merge_sort(host, numbers, numbers, jit::negate{}); }, {"takes 1"}));
  EXPECT_TRUE(
      is_refused([&] { return jit::build_merge_sort(host, numbers, counting); }, {"cannot be written"}));
  EXPECT_TRUE(
      is_refused([&] { return jit::build_arg_sort(host, numbers, counting); }, {"cannot be written"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_arg_sort(host, numbers, structs); }, {"interval"}));
  EXPECT_TRUE(is_refused(
      [&] { return jit::build_radix_sort_by_key(host, numbers, structs, numbers, numbers); }, {"interval"}));
  EXPECT_TRUE(throws(
      [&] { std::ignore = jit::build_segmented_sort(host, numbers, jit::column_segments({}, {}), numbers); },
      error_code::unsupported, {"cannot be columns"}));
  const jit::segments ranges = jit::range_segments(numbers, numbers, {});
  EXPECT_TRUE(
      throws([&] { std::ignore = jit::build_segmented_top_k(host, numbers, ranges, numbers, numbers, {}); },
             error_code::unsupported, {"by offsets or by a fixed length"}));
}

#if LANEFOLD_TEST_HAS_CUDA

void expect_clean_kernel(const jit::plan& plan) {
  EXPECT_EQ(plan.log(), "");
  EXPECT_GT(plan.resources().registers, 0);
}

TEST(OneArchitecture, CompilesARadixSort) {
  const jit::buffer<float> keys, values;
  expect_clean_kernel(jit::build_radix_sort_by_key({.arch = "sm_90"}, keys, values, keys, values));
}

TEST(EveryArchitecture, CompilesEachSort) {
  const jit::buffer<std::uint64_t> keys;
  const jit::buffer<interval> structs;
  const jit::buffer<int32_t> offsets;
  const jit::op by_end = jit::make_op<bool>("[](interval a, interval b) { return a.end < b.end; }");
  for (const char* arch : {"sm_75", "sm_80", "sm_90", "sm_100", "sm_120"}) {
    SCOPED_TRACE(arch);
    expect_clean_kernel(jit::build_radix_sort_by_key({.arch = arch}, keys, structs, keys, structs,
                                                     jit::sort_order::descending, jit::bit_range{}));
    expect_clean_kernel(jit::build_merge_sort({.arch = arch}, keys, keys));
    expect_clean_kernel(jit::build_segmented_sort_by_key({.arch = arch, .checked = true}, structs, keys,
                                                         jit::offset_segments(offsets, {}), structs, keys,
                                                         by_end));
    expect_clean_kernel(jit::build_top_k({.arch = arch}, keys, keys, offsets, {}));
    expect_clean_kernel(jit::build_segmented_top_k({.arch = arch}, structs, jit::offset_segments(offsets, {}),
                                                   structs, keys, {}, by_end));
  }
}

#endif

TEST_P(Sort, TakesItsScratchFromTheCallsAllocator) {
  vector<backend_bytes> blocks;
  counting_allocator counter(
      [&](std::size_t bytes) { return blocks.emplace_back(target().backend, bytes, 0).data(); });
  lf_allocator memory{sizeof memory, 0, counting_allocator::allocate, counting_allocator::deallocate,
                      &counter};
  const jit::buffer<int32_t> in, out;
  const jit::plan plan = jit::build_sort(target(), in, out);
  vector<int32_t> keys = random_items<int32_t>(many, 1000);
  const auto items = upload(keys);
  const auto sort = [&] { plan.compute(many, {in.bind(items), out.bind(items)}, {.allocator = &memory}); };

  sort();
  std::ranges::sort(keys);
  EXPECT_TRUE(same_items(items.read(), keys));
  EXPECT_GE(counter.lent_bytes, sizeof(int32_t) * many);
  EXPECT_TRUE(counter.has_all_back());
  counter.is_exhausted = true;
  EXPECT_TRUE(throws(sort, error_code::out_of_memory, {"the allocator has no"}));
  memory.deallocate = nullptr;
  EXPECT_TRUE(throws(sort, error_code::invalid, {"both of its functions"}));
}

}  // namespace
}  // namespace lanefold::test
