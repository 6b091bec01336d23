// Every sort against std::stable_sort.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <numeric>
#include <tuple>
#include <vector>

#include <lanefold/sort.hpp>

#include "support/checks.hpp"
#include "support/counting_allocator.hpp"
#include "support/segmentations.hpp"
#include "support/sorting.hpp"

namespace lanefold::test {
namespace {

using Sort = backend_test;

TEST_F(Sort, RadixSortsWordsInPlace) {
  for (const std::int64_t count : sort_counts(radix_tile_items(4, 0))) {
    std::vector<std::int32_t> keys = random_integers<std::int32_t>(count, run_seed());
    const buffer items(keys, static_cast<int>(count % 3));
    with_exact_scratch([&](auto where, scratch memory) {
      lanefold::radix_sort(where, items.data(), items.data(), count, sort_order::ascending, memory);
    });
    std::ranges::sort(keys);
    ASSERT_TRUE(holds(items, keys));
    lanefold::sort(backend(), items.data(), items.data(), count, greater{});
    ASSERT_TRUE(holds(items, reversed(keys)));
  }
}

TEST_F(Sort, RadixSortIsStableInEitherOrderOverAnyBits) {
  const std::int64_t count = 2 * radix_tile_items(8, 4) + 77;
  const std::vector<std::uint64_t> keys = random_integers<std::uint64_t>(count);
  const buffer in(keys, 1);
  const std::vector<bit_range> ranges = {{0, 64}, {0, 0}, {64, 64}, {63, 64}, {3, 8}, {20, 37}};
  for (const bit_range bits : ranges) {
    for (const sort_order order : {sort_order::ascending, sort_order::descending}) {
      SCOPED_TRACE(testing::Message()
                   << "bits " << bits.begin << " to " << bits.end << ", order " << static_cast<int>(order));
      const auto part = [&](std::uint64_t key) {
        return bits.begin == bits.end ? 0 : key << (64 - bits.end) >> (64 - bits.end + bits.begin);
      };
      const std::vector<int> expected = stable_order(keys, [&](std::uint64_t a, std::uint64_t b) {
        return order == sort_order::ascending ? part(a) < part(b) : part(a) > part(b);
      });
      const auto out_keys = buffer<std::uint64_t>::unwritten(count);
      const auto out = buffer<int>::unwritten(count, 1);
      lanefold::radix_sort_by_key(backend(), in.data(), counting_iterator(0), out_keys.data(), out.data(),
                                  count, order, bits);
      ASSERT_TRUE(holds(out, expected));
      ASSERT_TRUE(holds(out_keys, picked(keys, expected)));
    }
  }
}

TEST_F(Sort, MergeSortIsStableForAnyDistribution) {
  const std::int64_t count = merge_tile_items(4, 4, false) + 77;
  const auto keys = buffer<float>::unwritten(count);
  const auto out = buffer<int>::unwritten(count);
  for (const key_distribution& distribution : key_distributions()) {
    SCOPED_TRACE(distribution.name);
    const std::vector<float> items = tabulate(count, distribution.key_at);
    const std::vector<int> expected = stable_order(items, less{});
    const buffer in(items);
    lanefold::merge_sort_by_key(backend(), in.data(), counting_iterator(0), keys.data(), out.data(), count);
    EXPECT_TRUE(holds(out, expected));
  }
}

TEST_F(Sort, ZerosAreEqualAndNanIsTheLargest) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const float nan = std::nanf("");
  const buffer<float> in{-nan, 0.0F, infinity, -0.0F, nan, -infinity, 0.0F, -1e-45F, 2};
  const std::vector rising{5, 7, 1, 3, 6, 8, 2, 0, 4};
  const std::vector falling{0, 4, 2, 8, 1, 3, 6, 7, 5};
  const auto out = buffer<int>::unwritten(9);
  lanefold::arg_sort(backend(), in.data(), out.data(), 9);
  EXPECT_TRUE(holds(out, rising));
  lanefold::arg_sort(backend(), in.data(), out.data(), 9, std::greater<>{});
  EXPECT_TRUE(holds(out, falling));
  lanefold::arg_sort(backend(), in.data(), out.data(), 9, std::less<float>{});
  EXPECT_TRUE(holds(out, rising));

  // The merge sort agrees, and the keys keep their bits.
  const auto keys = buffer<float>::unwritten(9);
  lanefold::merge_sort_by_key(backend(), in.data(), counting_iterator(0), keys.data(), out.data(), 9);
  EXPECT_TRUE(holds(out, rising));
  EXPECT_EQ(keys.read_bytes(), buffer(picked(in.read(), rising)).read_bytes());
}

TEST_F(Sort, ComplexNumbersHaveTheOrderOfNumPy) {
  const float nan = std::nanf("");
  const buffer<std::complex<float>> in{{nan, nan}, {nan, 1}, {2, nan}, {nan, 0},
                                       {1, nan},   {3, 1},   {3, -1},  {-4, 9}};
  const auto out = buffer<int>::unwritten(8);
  lanefold::sort_by_key(backend(), in.data(), counting_iterator(0), discard_iterator(), out.data(), 8);
  EXPECT_TRUE(holds(out, {7, 6, 5, 4, 2, 3, 1, 0}));
}

enum class signed_level : std::int8_t { low = -100, middle = 0, high = 100 };

TEST_F(Sort, RadixSortsEnumsByTheirValues) {
  using enum signed_level;
  const buffer<signed_level> items{high, low, middle, low};
  lanefold::radix_sort(backend(), items.data(), items.data(), 4);
  EXPECT_EQ(items.read(), (std::vector{low, low, middle, high}));
}

// With these ranges a digit straddles two fields, whose padding must have no say.
TEST_F(Sort, RadixSortsZipsFieldByField) {
  const std::int64_t count = 2 * radix_tile_items(12, 4) + 9;
  const auto major = tabulate(count, [](std::int64_t at) { return static_cast<std::int8_t>(scramble(at)); });
  const auto middle =
      tabulate(count, [](std::int64_t at) { return static_cast<float>(scramble(~at) % 5) - 2; });
  const std::vector<std::uint16_t> minor = random_integers<std::uint16_t>(count);
  const buffer first(major);
  const buffer second(middle);
  const buffer third(minor);
  const auto out = buffer<int>::unwritten(count);
  std::vector<int> indices(major.size());
  std::iota(indices.begin(), indices.end(), 0);
  const auto expect_sorted = [&](sort_order order, bit_range bits, const auto& key_of) {
    lanefold::radix_sort_by_key(backend(), zip_iterator(first.data(), second.data(), third.data()),
                                counting_iterator(0), discard_iterator(), out.data(), count, order, bits);
    EXPECT_TRUE(holds(out, stable_order(indices, [&](int a, int b) { return key_of(a) < key_of(b); })));
  };
  expect_sorted(sort_order::ascending, {0, 56},
                [&](int at) { return std::tuple(major[at], middle[at], minor[at]); });
  expect_sorted(sort_order::descending, {3, 53},
                [&](int at) { return std::tuple(-(major[at] & 31), -middle[at], -(minor[at] >> 3)); });
  EXPECT_TRUE(
      is_refused([&] { expect_sorted(sort_order::ascending, {0, 57}, identity{}); }, "key of 56 bits"));
}

struct by_low_bits {
  std::uint32_t mask;

  LANEFOLD_HOST_DEVICE bool operator()(std::uint32_t a, std::uint32_t b) const {
    return (a & mask) < (b & mask);
  }
};

TEST_F(Sort, MergeSortIsStable) {
  for (const std::int64_t count : sort_counts(merge_tile_items(4, 8, false))) {
    SCOPED_TRACE(count);
    const std::vector<std::uint32_t> keys = random_integers<std::uint32_t>(count, run_seed());
    const by_low_bits order{count % 2 == 0 ? 7U : 0xFFFU};
    const std::vector<int> expected = stable_order(keys, order);
    const buffer items(keys, 1);
    const std::vector<affine> maps = random_maps(count);
    const buffer values(maps);
    const auto out = buffer<affine>::unwritten(count);
    with_exact_scratch([&](auto where, scratch memory) {
      lanefold::merge_sort_by_key(where, items.data(), values.data(), items.data(),
                                  reverse_iterator(out.end()), count, order, memory);
    });
    ASSERT_TRUE(holds(items, picked(keys, expected)));
    ASSERT_TRUE(holds(out, reversed(picked(maps, expected))));
  }
}

TEST_F(Sort, EachSegmentIsSortedByItself) {
  const std::int64_t tile = merge_tile_items(4, 4, true);
  const std::int64_t count = 11 * tile + 3;
  const auto bits = [](std::uint64_t segment) { return scramble(scramble(run_seed()) + segment); };
  const std::vector<std::uint32_t> keys = random_integers<std::uint32_t>(count);
  const buffer in(keys);
  const by_low_bits order{0xFF};
  const auto expect_sorted = [&](const auto& cuts, const offset_list& offsets) {
    std::vector<int> expected(keys.size());
    std::iota(expected.begin(), expected.end(), 0);
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
      std::stable_sort(expected.begin() + offsets[s], expected.begin() + offsets[s + 1],
                       [&](int a, int b) { return order(keys[a], keys[b]); });
    }
    // Wider than the keys, so it cannot hold them between rounds.
    const auto out_keys = buffer<std::uint64_t>::unwritten(count);
    const auto out = buffer<int>::unwritten(count);
    lanefold::segmented_sort_by_key(backend(), in.data(), counting_iterator(0), cuts, out_keys.data(),
                                    out.data(), count, order);
    EXPECT_TRUE(holds(out, expected));
    const std::vector<std::uint32_t> sorted = picked(keys, expected);
    EXPECT_TRUE(holds(out_keys, std::vector<std::uint64_t>(sorted.begin(), sorted.end())));
  };
  // A block of 256 threads has a shorter way for a piece that gives each at most one item.
  const offset_list around_borders{tile - 256, tile + 257, 2 * tile - 257, 2 * tile + 256, 3 * tile + 1};
  // With so many empty segments among a warp's items, the items seek their segments.
  offset_list crowded(20'000, tile + 40);
  crowded.front() = 3;
  crowded.insert(crowded.end(), {tile + 41, tile + 90, count - 1});
  for (const offset_list& offsets :
       {offset_list{7}, offset_list{0, count}, offset_list{9, tile, tile, 10 * tile + 1}, around_borders,
        crowded,
        offsets_up_to(count, [&](std::uint64_t s) { return bits(s) % (4 * tile) >> bits(~s) % 12; })}) {
    const buffer borders(offsets);
    expect_sorted(offset_segments(borders.data(), borders.size() - 1), offsets);
  }
  for (const std::int64_t length : {std::int64_t{5}, 2 * tile - 1})
    expect_sorted(fixed_segments(length), even_offsets(count, length));
}

// A warp splits the merges of 31 tiles, and its last lane finds where the next warp begins.
TEST_F(Sort, MergesTakeMoreTilesThanAWarpHasLanes) {
  const std::int64_t tile = merge_tile_items(4, 8, false);
  const std::int64_t count = detail::runs_kernels<tested_backend> ? 33 * tile + 1 : 5 * tile;
  const std::vector<std::uint32_t> keys = random_integers<std::uint32_t>(count, run_seed());
  const by_low_bits order{0xFFF};
  const std::vector<affine> maps = random_maps(count);
  const buffer items(keys);
  const buffer values(maps);
  const auto out = buffer<affine>::unwritten(count);
  lanefold::merge_sort_by_key(backend(), items.data(), values.data(), items.data(),
                              reverse_iterator(out.end()), count, order);
  EXPECT_TRUE(holds(out, reversed(picked(maps, stable_order(keys, order)))));
}

struct contradicts_itself {
  LANEFOLD_HOST_DEVICE bool operator()(std::uint32_t a, std::uint32_t b) const {
    return scramble(std::uint64_t{a} << 32 | b) % 2 == 0;
  }
};

// The guards show any write out of bounds, and under AddressSanitizer any read.
TEST_F(Sort, ABrokenOrderLosesNoItem) {
  const std::int64_t count = 9 * merge_tile_items(4, 0, false) + 5;
  const auto keys = tabulate(count, [](std::int64_t index) { return static_cast<std::uint32_t>(index); });
  const buffer in(keys);
  const auto out = buffer<std::uint32_t>::unwritten(count);
  const auto expect_every_item = [&] {
    std::vector<std::uint32_t> found = out.read();
    std::ranges::sort(found);
    EXPECT_TRUE(same_items(found, keys));
  };
  lanefold::merge_sort(backend(), in.data(), out.data(), count, contradicts_itself{});
  expect_every_item();

  const buffer<std::int64_t> offsets{0, 7, count / 3, count};
  lanefold::segmented_sort(backend(), in.data(), offset_segments(offsets.data(), 3), out.data(), count,
                           contradicts_itself{});
  expect_every_item();
}

#if !defined(__CUDACC__) && !defined(LANEFOLD_TEST_SIMULATOR)
TEST_F(Sort, TooLittleHostMemoryIsAnErrorOfOurs) {
  constexpr std::int64_t too_many = std::int64_t{1} << 58;
  EXPECT_TRUE(
      is_refused([] { lanefold::radix_sort(backend(), counting_iterator(0), discard_iterator(), too_many); },
                 "cannot allocate", error_code::out_of_memory));
}
#endif

TEST_F(Sort, TakesItsScratchFromTheAllocator) {
  std::deque<buffer<std::byte>> blocks;
  counting_allocator counter([&](std::size_t bytes) {
    return blocks.emplace_back(buffer<std::byte>::unwritten(static_cast<std::int64_t>(bytes))).data();
  });
  const auto where = backend({counting_allocator::allocate, counting_allocator::deallocate, &counter});
  std::vector<std::int32_t> keys = random_integers<std::int32_t>(9000, run_seed());
  const buffer items(keys);
  const auto sort = [&] { lanefold::sort(where, items.data(), items.data(), items.size(), greater{}); };

  counter.is_exhausted = true;
  EXPECT_TRUE(is_refused(sort, "the allocator has no", error_code::out_of_memory));
  EXPECT_TRUE(holds(items, keys));
  counter.is_exhausted = false;
  sort();
  std::ranges::sort(keys, std::greater{});
  EXPECT_TRUE(holds(items, keys));
  EXPECT_GE(counter.lent_bytes, sizeof(std::int32_t) * keys.size());
  EXPECT_TRUE(counter.has_all_back());
  EXPECT_FALSE(blocks.front().is_unwritten());
}

TEST_F(Sort, BadCallsAreRefused) {
  const buffer<std::int32_t> items{3, 2, 1};
  const auto refuses = [&](std::int32_t* out, bit_range bits, const char* cause) {
    return is_refused(
        [&] { lanefold::radix_sort(backend(), items.data(), out, 2, sort_order::ascending, bits); }, cause);
  };
  EXPECT_TRUE(refuses(items.data(), {0, 33}, "no range within a key of 32 bits"));
  EXPECT_TRUE(refuses(items.data(), {9, 8}, "no range"));
  EXPECT_TRUE(refuses(items.data(), {-1, 8}, "no range"));
  EXPECT_TRUE(refuses(items.data() + 1, {0, 32}, "without being exactly the same items"));
  EXPECT_TRUE(holds(items, {3, 2, 1}));
}

}  // namespace
}  // namespace lanefold::test
