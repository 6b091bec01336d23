// Keys that lead the radix sort down each of its paths, and the segments that share them.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include <lanefold/sort.hpp>

#include "support/bad_data.hpp"
#include "support/checks.hpp"
#include "support/segmentations.hpp"
#include "support/sorting.hpp"

namespace lanefold::test {
namespace {

using RadixLevels = backend_test;

constexpr std::int64_t tile = detail::radix_tile{4, 4}.items();

// A GPU has time for so many keys that even ones need two levels.
#if defined(__CUDACC__)
constexpr std::int64_t many = 300 * tile;
#else
constexpr std::int64_t many = 3 * tile + 77;
#endif

bool is_float_below(float a, float b) { return a < b || (!std::isnan(a) && std::isnan(b)); }

// The order after a stable sort of each segment.
std::vector<int> order_within(const std::vector<float>& keys, const offset_list& begins,
                              const offset_list& ends) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t segment = 0; segment < ends.size(); ++segment) {
    std::stable_sort(order.begin() + begins[segment], order.begin() + ends[segment],
                     [&](int a, int b) { return is_float_below(keys[a], keys[b]); });
  }
  return order;
}

// Keys alone take other paths than keys with values, and keep their bits on all of them.
void expect_whole_sorts(const std::vector<float>& keys) {
  const std::int64_t count = std::ssize(keys);
  const buffer in(keys);
  const auto sorted = buffer<float>::unwritten(count);
  const auto out = buffer<int>::unwritten(count);
  const std::vector<int> rising = stable_order(keys, is_float_below);
  lanefold::arg_sort(backend(), in.data(), out.data(), count);
  EXPECT_TRUE(holds(out, rising));
  lanefold::sort(backend(), in.data(), sorted.data(), count);
  EXPECT_TRUE(sorted.read_bytes() == buffer(picked(keys, rising)).read_bytes());
  lanefold::sort(backend(), in.data(), in.data(), count, greater{});
  const std::vector<int> falling = stable_order(keys, [](float a, float b) { return is_float_below(b, a); });
  EXPECT_TRUE(in.read_bytes() == buffer(picked(keys, falling)).read_bytes());
}

template <class Segments, class Less = less>
void expect_segments_to_sort(const std::vector<float>& keys, const Segments& segments,
                             const std::vector<int>& expected, Less order = {}) {
  const std::int64_t count = std::ssize(keys);
  const buffer items(keys);
  const auto out = buffer<int>::unwritten(count);
  with_exact_scratch([&](auto where, scratch memory) {
    lanefold::segmented_sort_by_key(where, items.data(), counting_iterator(0), segments, items.data(),
                                    out.data(), count, order, memory);
  });
  EXPECT_TRUE(holds(out, expected));
  EXPECT_TRUE(holds(items, picked(keys, expected)));
}

TEST_F(RadixLevels, AnyDistributionInOneTileOrSeveral) {
  for (const key_distribution& distribution : key_distributions()) {
    for (const std::int64_t count : {tile - 1025, many}) {
      SCOPED_TRACE(testing::Message() << count << " keys, " << distribution.name);
      expect_whole_sorts(tabulate(count, distribution.key_at));
    }
  }
}

// Equal keys with other bits forbid the ranking by atomics, and bare words.
TEST_F(RadixLevels, ZerosAndNanKeepTheirOrderAmongManyKeys) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const std::vector<std::vector<float>> kinds = {
      {0.0F, -0.0F}, {std::nanf("1"), -std::nanf("2")}, {infinity, -infinity, -3e38F, 1e-44F}};
  for (const std::vector<float>& special : kinds) {
    for (const std::uint64_t one_in : {3, 300}) {
      expect_whole_sorts(tabulate(2 * tile + 5, [&](std::int64_t at) {
        return scramble(~at) % one_in == 0 ? special[scramble(at) % special.size()] : uniform_key(at) - 0.25F;
      }));
    }
  }
}

// The sample misses the few keys of each larger scale, and they leave all the others in one part at each
// level.
TEST_F(RadixLevels, RareOutliersTakeEveryLevel) {
  const std::int64_t count = 5 * tile;
  for (std::int64_t first = 1; first < 4; ++first) {
    std::vector<float> keys = tabulate(count, [](std::int64_t at) {
      return std::bit_cast<float>(
          static_cast<std::uint32_t>(scramble(at) % 4 + (at % 50 == 0 ? 1 << 30 : 0)));
    });
    for (int bit = 3; bit < 30; ++bit) keys[first + 9 * bit] = std::bit_cast<float>(1U << bit);
    expect_whole_sorts(keys);
  }
}

// Clusters of different keys share their guesses, in runs up to the longest that a bin may hold and beyond.
TEST_F(RadixLevels, CloseKeysAreToldApart) {
  for (const std::int64_t cluster : {2, 9, 30, 64, 65}) {
    SCOPED_TRACE(cluster);
    expect_whole_sorts(tabulate(tile, [&](std::int64_t at) {
      const auto bits = static_cast<std::uint32_t>(at / cluster * cluster * 1000 + scramble(at) % 7);
      return std::bit_cast<float>(std::bit_cast<std::uint32_t>(1.0F) + bits);
    }));
  }
}

TEST_F(RadixLevels, SegmentsOfOneLength) {
  const std::int64_t count = 2 * tile + 1000;
  const std::vector<key_distribution> distributions = key_distributions();
  std::size_t turn = run_seed();
  for (const std::int64_t length :
       {std::int64_t{1}, std::int64_t{16}, std::int64_t{17}, std::int64_t{1025}, tile, tile + 1}) {
    const key_distribution& distribution = distributions[turn++ % distributions.size()];
    SCOPED_TRACE(testing::Message() << "length " << length << ", " << distribution.name);
    const std::vector<float> keys = tabulate(count, distribution.key_at);
    const offset_list offsets = even_offsets(count, length);
    expect_segments_to_sort(keys, fixed_segments(length),
                            order_within(keys, offsets, {offsets.begin() + 1, offsets.end()}));
  }
}

offset_list ragged_offsets(std::int64_t count) {
  offset_list offsets = offsets_up_to(count - 900, [](std::uint64_t segment) {
    const std::uint64_t bits = scramble(scramble(run_seed()) + segment);
    return segment == 5 ? 2 * tile : bits % tile >> (bits >> 32) % 13;
  });
  offsets.erase(offsets.begin(), offsets.begin() + (offsets.size() > 2 ? 1 : 0));
  return offsets;
}

TEST_F(RadixLevels, SegmentsByOffsets) {
  for (const std::int64_t count : {tile, 6 * tile}) {
    const offset_list offsets = ragged_offsets(count);
    const buffer borders(offsets);
    for (const key_distribution& distribution : key_distributions()) {
      SCOPED_TRACE(testing::Message() << count << " keys, " << distribution.name);
      const std::vector<float> keys = tabulate(count, distribution.key_at);
      expect_segments_to_sort(keys, offset_segments(borders.data(), borders.size() - 1),
                              order_within(keys, offsets, {offsets.begin() + 1, offsets.end()}));
    }
  }
}

// One long segment sends only its own tile through the bins.
TEST_F(RadixLevels, ShortSegmentsAreSortedWhereTheyLie) {
  const std::int64_t count = tile + 2000;
  const offset_list offsets = offsets_up_to(count, [](std::uint64_t segment) {
    return segment == 300 ? 200 : scramble(run_seed() + segment) % 17;
  });
  const buffer borders(offsets);
  for (const key_distribution& distribution : key_distributions()) {
    SCOPED_TRACE(distribution.name);
    const std::vector<float> keys = tabulate(count, distribution.key_at);
    expect_segments_to_sort(keys, offset_segments(borders.data(), borders.size() - 1),
                            order_within(keys, offsets, {offsets.begin() + 1, offsets.end()}));
  }
}

struct by_value {
  LANEFOLD_HOST_DEVICE bool operator()(float a, float b) const { return a < b; }
};

TEST_F(RadixLevels, RangesComeInAnyOrderAndLeaveTheirGaps) {
  for (const std::int64_t count : {std::int64_t{2000}, 6 * tile}) {
    const offset_list offsets = ragged_offsets(count);
    const std::vector<float> keys = tabulate(count, uniform_key);
    // In turn, the longest segment is a range and a gap.
    for (const std::size_t left_out : {0, 1}) {
      offset_list begins{count, 0};
      offset_list ends{count, 0};
      for (std::size_t segment = offsets.size() - 1; segment-- > 0;) {
        if (segment % 3 == left_out) continue;
        begins.push_back(offsets[segment]);
        ends.push_back(offsets[segment + 1]);
      }
      const buffer first(begins);
      const buffer past_last(ends);
      const range_segments ranges(first.data(), past_last.data(), first.size());
      expect_segments_to_sort(keys, ranges, order_within(keys, begins, ends));
      expect_segments_to_sort(keys, ranges, order_within(keys, begins, ends), by_value{});
    }
  }
}

TEST_F(RadixLevels, BadSegmentsAmongManyKeysAreReported) {
  const std::int64_t count = 3 * tile;
  const buffer items(tabulate(count, uniform_key));
  const auto out = buffer<int>::unwritten(count);
  const auto sort_by = [&](const auto& segments) {
    lanefold::segmented_sort_by_key(backend(), items.data(), counting_iterator(0), segments, items.data(),
                                    out.data(), count);
  };
  const buffer<std::int64_t> offsets{0, count, 5, count};
  expect_fault([&] { sort_by(offset_segments(offsets.data(), 3)); }, "segment 1 ends at 5",
               "ends before it begins");
  const buffer<std::int64_t> begins{400, 0, 400};
  const buffer<std::int64_t> ends{count, 401, 402};
  expect_fault([&] { sort_by(range_segments(begins.data(), ends.data(), 2)); },
               "overlaps another at item 400", "overlap");
  const buffer<std::int64_t> same_begins{400, 400};
  expect_fault([&] { sort_by(range_segments(same_begins.data(), ends.data(), 2)); },
               "overlaps another at item 400", "overlap");
}

#if defined(LANEFOLD_TEST_SIMULATOR)
// Each scale has one in forty of the keys that are left, and the last has the rest.
std::uint32_t nested_key(std::int64_t index, const std::vector<int>& scale_bits) {
  std::size_t scale = 0;
  for (std::uint64_t draws = scramble(~index); scale + 1 < scale_bits.size() && draws % 40 != 0; draws /= 40)
    ++scale;
  return static_cast<std::uint32_t>(scramble(index) >> (64 - scale_bits[scale]));
}

// The first segment is a level behind the second, and overwrites keys that the second has counted.
TEST_F(RadixLevels, AFalsePromiseOfDistinctIndicesStaysWithinTheArrays) {
  const std::int64_t length = 20'000;
  const buffer keys(tabulate(2 * length, [&](std::int64_t at) {
    return at < length ? 0xf000'0000 + nested_key(at, {16, 12, 4}) : nested_key(at, {32, 20, 12, 4});
  }));
  const buffer indices(tabulate(2 * length, [&](std::int64_t at) { return static_cast<int>(at % length); }));
  const auto out = buffer<std::uint32_t>::unwritten(length);
  const auto sort_with = [&](auto where, auto... options) {
    lanefold::segmented_sort(where, keys.data(), fixed_segments(length),
                             permutation_iterator(out.data(), distinct_iterator(indices.data())), 2 * length,
                             less{}, options...);
  };
  const simulator_backend one_block_at_a_time({.blocks_in_flight = 1});
  const std::size_t bytes = scratch_bytes(one_block_at_a_time, sort_with);
  std::vector<std::uint8_t> memory(2 * bytes, 1);
  sort_with(one_block_at_a_time, scratch(memory.data(), bytes));
  EXPECT_EQ(std::count(memory.begin() + std::ssize(memory) / 2, memory.end(), 1), bytes);
}
#endif

TEST_F(RadixLevels, AnInputThatMayBeOverwrittenReplacesTheCopyInScratch) {
  const std::int64_t count = 3 * tile + 1;
  const std::vector<float> keys = tabulate(count, uniform_key);
  const auto out = buffer<float>::unwritten(count);
  const auto expect_sorted = [&](auto order) {
    const buffer in(keys);
    const auto sort_with = [&](auto where, auto... options) {
      lanefold::sort(where, in.data(), out.data(), count, order, options...);
    };
    const std::size_t usual = scratch_bytes(backend(), [&](auto query) { sort_with(query); });
    const std::size_t reduced =
        scratch_bytes(backend(), [&](auto query) { sort_with(query, overwrite_input); });
    EXPECT_EQ(usual - reduced, detail::runs_kernels<tested_backend> ? keys.size() * sizeof(float) : 0);
    with_exact_scratch([&](auto where, scratch memory) { sort_with(where, overwrite_input, memory); });
    EXPECT_TRUE(holds(out, picked(keys, stable_order(keys, less{}))));
  };
  expect_sorted(less{});
  expect_sorted(by_value{});
  EXPECT_TRUE(
      is_refused([&] { lanefold::sort(backend(), out.data(), out.data(), count, less{}, overwrite_input); },
                 "may be overwritten"));
}

}  // namespace
}  // namespace lanefold::test
