// Counts that are read when the work runs.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <set>
#include <vector>

#include "support/checks.hpp"
#include "support/segmentations.hpp"
#include "support/sorting.hpp"

namespace lanefold::test {
namespace {

using FutureCount = backend_test;

TEST_F(FutureCount, ScanReduceAndTransformStopThere) {
  const std::int64_t bound = many_tiles(sizeof(affine));
  const std::vector<affine> maps = random_maps(bound);
  const affine init{5, 1};
  const std::vector<affine> prefixes = serial_prefixes(maps, compose{}, init);
  const buffer in(maps, 1);

  std::set<std::int64_t> counts = border_counts(sizeof(affine));
  counts.insert(
      {std::numeric_limits<std::int64_t>::min(), -1, 0, bound + 1, std::numeric_limits<std::int64_t>::max()});
  for (const std::int64_t given : counts) {
    SCOPED_TRACE(given);
    const std::int64_t used = std::clamp<std::int64_t>(given, 0, bound);
    const auto cut_short = [&](std::vector<affine> all) {
      all.resize(static_cast<std::size_t>(bound));
      std::fill(all.begin() + used, all.end(), unwritten_item<affine>());
      return all;
    };
    const buffer<std::int64_t> source{given};
    const future_count count(source.data(), bound);

    const auto scanned = buffer<affine>::unwritten(bound);
    const auto totals = buffer<affine>::unwritten(2);
    const auto copied = buffer<affine>::unwritten(bound, 1);
    lanefold::exclusive_scan(backend(), in.data(), scanned.data(), count, compose{}, init,
                             total(totals.data()));
    lanefold::reduce(backend(), in.data(), totals.data() + 1, count, compose{}, init);
    lanefold::transform(backend(), in.data(), copied.data(), count, identity{});
    EXPECT_TRUE(holds(scanned, cut_short(prefixes)));
    EXPECT_TRUE(holds(totals, std::vector(2, prefixes[static_cast<std::size_t>(used)])));
    EXPECT_TRUE(holds(copied, cut_short(maps)));
  }
}

// Each count takes another number of the merge sort's rounds.
TEST_F(FutureCount, SortsStopThere) {
  const std::int64_t tile = merge_tile_items(4, 0, false);
  const std::int64_t bound = 4 * tile + 9;
  const std::vector<std::int32_t> keys = random_integers<std::int32_t>(bound, run_seed());
  for (const std::int64_t given : {-tile, tile - 1, tile + 1, 3 * tile, bound + 1}) {
    SCOPED_TRACE(given);
    const buffer<std::int64_t> source{given};
    const future_count count(source.data(), bound);
    std::vector<std::int32_t> expected = keys;
    std::sort(expected.begin(), expected.begin() + std::clamp<std::int64_t>(given, 0, bound));
    const buffer by_digits(keys);
    const buffer by_merging(keys);
    lanefold::sort(backend(), by_digits.data(), by_digits.data(), count);
    lanefold::merge_sort(backend(), by_merging.data(), by_merging.data(), count);
    EXPECT_TRUE(holds(by_digits, expected));
    EXPECT_TRUE(holds(by_merging, expected));
  }
}

struct is_multiple_of {
  std::uint32_t factor;

  LANEFOLD_HOST_DEVICE bool operator()(std::uint32_t item) const { return item % factor == 0; }
};

TEST_F(FutureCount, OneSelectFeedsTheNextAndAReduce) {
  const std::int64_t bound = many_tiles(sizeof(std::uint32_t));
  const buffer items(tabulate(bound, [](std::int64_t index) { return static_cast<std::uint32_t>(index); }));
  const buffer<std::uint64_t> counts{~std::uint64_t{0}, 0, 0};
  const auto sum = buffer<std::uint64_t>::unwritten(1);
  lanefold::select(backend(), items.data(), items.data(), counts.data() + 1,
                   future_count(counts.data(), bound), is_multiple_of{2});
  lanefold::select(backend(), items.data(), items.data(), counts.data() + 2,
                   future_count(counts.data() + 1, bound), is_multiple_of{3});
  lanefold::reduce(backend(), items.data(), sum.data(), future_count(counts.data() + 2, bound));

  const auto sixes = static_cast<std::uint64_t>(bound + 5) / 6;
  EXPECT_EQ(counts.read().back(), sixes);
  EXPECT_TRUE(holds(sum, {3 * sixes * (sixes - 1)}));
}

TEST_F(FutureCount, OfZeroWithNoInit) {
  const buffer<std::uint32_t> in{4, 5};
  const buffer<std::uint64_t> zero{0};
  const auto sum = buffer<std::uint64_t>::unwritten(1);
  const auto largest = buffer<std::uint32_t>::unwritten(1);
  lanefold::reduce(backend(), in.data(), sum.data(), future_count(zero.data(), 2));
  lanefold::reduce(backend(), in.data(), largest.data(), future_count(zero.data(), 2), maximum{});
  EXPECT_TRUE(holds(sum, {0}));
  EXPECT_TRUE(holds(largest, {0}));
}

TEST_F(FutureCount, CannotLieInAnOutput) {
  const buffer<std::uint32_t> in{4, 5};
  const buffer<std::uint64_t> count{2};
  EXPECT_TRUE(
      is_refused([&] { lanefold::reduce(backend(), in.data(), count.data(), future_count(count.data(), 2)); },
                 "the output overlaps the future count"));
  EXPECT_TRUE(is_refused(
      [&] { lanefold::reduce(backend(), in.data(), count.data(), future_count(count.data(), -2)); },
      "the count is negative"));
}

}  // namespace
}  // namespace lanefold::test
