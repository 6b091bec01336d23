// Segments and selection over every kind of item, and over more than 2^32 items. It is slow to compile.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/odd_items.hpp"
#include "support/segmentations.hpp"

namespace lanefold::test {
namespace {

using OddItems = backend_test;
using LongOddItems = backend_test;

template <class T, class Cuts, class Op>
void expect_folds_by(const std::vector<T>& items, const Cuts& cuts, const segment_list& segments, Op op) {
  const segment_results<T> expected = serial_segments(items, segments, op, &items.front());
  const buffer in(items, 1);
  const auto prefixes = buffer<T>::unwritten(in.size());
  const auto folds = buffer<T>::unwritten(static_cast<std::int64_t>(segments.size()), 1);
  lanefold::segmented_exclusive_scan(backend(), in.data(), cuts, prefixes.data(), in.size(), op,
                                     items.front());
  lanefold::segmented_reduce(backend(), in.data(), cuts, folds.data(), in.size(), op, items.front());
  EXPECT_TRUE(holds(prefixes, expected.exclusive));
  EXPECT_TRUE(holds(folds, expected.folds));
}

struct always {
  template <class T>
  LANEFOLD_HOST_DEVICE bool operator()(const T&) const {
    return true;
  }
};

// `make` turns random bits into an item. `op` is exactly associative on such items.
template <class Make, class Op>
void expect_relatives_to_work(Make make, Op op) {
  using T = decltype(make(0));
  const std::int64_t count = many_tiles(sizeof(T)) / 3 * 3;
  const auto items = tabulate(count, [&](std::int64_t index) { return make(scramble(run_seed() + index)); });
  const offset_list offsets =
      offsets_up_to(count, [&](std::uint64_t s) { return scramble(s) % count >> (2 + s % 14); });
  const segment_list segments = segments_between(offsets);
  const buffer borders(offsets);
  expect_folds_by(items, offset_segments(borders.data(), borders.size() - 1), segments, op);
  expect_folds_by(items, range_segments(borders.data(), borders.data() + 1, borders.size() - 1), segments,
                  op);
  expect_folds_by(items, column_segments(count / 3, 3),
                  {indices_between(0, count, 3), indices_between(1, count, 3), indices_between(2, count, 3)},
                  op);

  std::vector<int> keys;
  std::vector<T> firsts;
  segment_list runs;
  for (const auto& segment : segments) {
    if (segment.empty()) continue;
    keys.insert(keys.end(), segment.size(), static_cast<int>(runs.size()));
    firsts.push_back(items[static_cast<std::size_t>(segment.front())]);
    runs.push_back(segment);
  }
  const buffer in(items, 1);
  const buffer in_keys(keys);
  const auto out = buffer<T>::unwritten(static_cast<std::int64_t>(runs.size()));
  const discard_iterator nowhere;
  lanefold::reduce_by_key(backend(), in_keys.data(), in.data(), nowhere, out.data(), nowhere, count, op);
  EXPECT_TRUE(holds(out, serial_segments<T>(items, runs, op, nullptr).folds));
  lanefold::unique_by_key(backend(), in_keys.data(), in.data(), nowhere, out.data(), nowhere, count);
  EXPECT_TRUE(holds(out, firsts));

  const auto all = buffer<T>::unwritten(count, 1);
  lanefold::three_way_partition(backend(), in.data(), all.data(), nowhere, nowhere, nowhere, count, always{},
                                always{});
  EXPECT_TRUE(holds(all, items));
}

template <class Bundle>
void expect_bundles_to_work() {
  expect_relatives_to_work(Bundle::from_bits, compose_bundles{});
}

TEST_F(OddItems, ThreeBytes) { expect_bundles_to_work<map_bundle<std::uint8_t, 3>>(); }
TEST_F(OddItems, TwelveBytes) { expect_bundles_to_work<map_bundle<std::uint32_t, 3>>(); }
TEST_F(OddItems, TwentyFourBytes) { expect_bundles_to_work<map_bundle<std::uint64_t, 3>>(); }
TEST_F(OddItems, OverAligned) { expect_bundles_to_work<map_bundle<std::uint64_t, 8, 64>>(); }
TEST_F(OddItems, TheLargestBesideAKey) { expect_bundles_to_work<map_bundle<std::uint64_t, 63>>(); }

TEST_F(OddItems, WithNoDefaultConstructor) {
  const auto make = [](std::uint64_t bits) { return opaque_map(random_maps(1, bits).front()); };
  expect_relatives_to_work(make, compose_opaque(compose{}));
}

TEST_F(OddItems, HalfPrecisionSumsAsFloatAndFillsBins) {
  const buffer ones(std::vector(8192, float16(1.0F)));
  const auto sums = buffer<float>::unwritten(2);
  const auto counts = buffer<int>::unwritten(2);
  lanefold::segmented_reduce(backend(), ones.data(), column_segments(4096, 2), sums.data(), 8192);
  lanefold::histogram(backend(), ones.data(), even_bins(2, 0.0F, 2.0F), counts.data(), 8192);
  EXPECT_TRUE(holds(sums, {4096, 4096}));
  EXPECT_TRUE(holds(counts, {0, 8192}));
}

struct is_beyond {
  std::int64_t limit;

  LANEFOLD_HOST_DEVICE bool operator()(std::int64_t index) const { return index > limit; }
};

TEST_F(LongOddItems, MoreItemsThanThirtyTwoBitsCount) {
  constexpr std::int64_t count = (std::int64_t{1} << 32) + 6;
  const counting_iterator<std::int64_t> indices(0);
  const constant_iterator<std::int64_t> ones(1);
  const auto out = buffer<std::int64_t>::unwritten(2);
  const buffer<std::int64_t> offsets{1, count - 2, count};
  lanefold::segmented_reduce(backend(), ones, offset_segments(offsets.data(), 2), out.data(), count);
  EXPECT_TRUE(holds(out, {count - 3, 2}));
  lanefold::segmented_reduce(backend(), indices, range_segments(offsets.data(), offsets.data() + 1, 2),
                             out.data(), count, maximum{});
  EXPECT_TRUE(holds(out, {count - 3, count - 1}));
  lanefold::segmented_reduce(backend(), indices, column_segments(count / 2, 2), out.data(), count, maximum{});
  EXPECT_TRUE(holds(out, {count - 2, count - 1}));
  lanefold::select(backend(), indices, out.data(), out.data() + 1, count, is_beyond{count - 2});
  EXPECT_TRUE(holds(out, {count - 1, 1}));
  lanefold::histogram(backend(), constant_iterator<std::uint8_t>(1), even_bins(2, 0, 2), out.data(), count);
  EXPECT_TRUE(holds(out, {0, count}));
}

}  // namespace
}  // namespace lanefold::test
