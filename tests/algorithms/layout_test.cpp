// Algorithms over layouts: arrays of several dimensions, with any strides.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>
#include <vector>

#include "support/checks.hpp"
#include "support/items.hpp"

#if defined(__CUDACC__)
#include <cuda/std/mdspan>
#endif

namespace lanefold::test {
namespace {

using Layout = backend_test;

static_assert(std::random_access_iterator<layout_iterator<int, 2>>);

struct tensor {
  std::array<std::int64_t, 3> extents;
  std::array<std::int64_t, 3> strides;
  std::int64_t first = 0;
  std::int64_t span = 1;

  [[nodiscard]] std::int64_t size() const { return extents[0] * extents[1] * extents[2]; }

  [[nodiscard]] std::size_t position(std::int64_t index) const {
    const std::int64_t row = index / extents[2];
    const std::int64_t outer = row / extents[1] * strides[0] + row % extents[1] * strides[1];
    return static_cast<std::size_t>(first + outer + index % extents[2] * strides[2]);
  }

  template <class T>
  [[nodiscard]] layout_iterator<T, 3> over(const buffer<T>& memory) const {
    return {
        memory.data() + first, {extents[0], extents[1], extents[2]}, {strides[0], strides[1], strides[2]}};
  }
};

std::array<std::int64_t, 3> random_extents(std::mt19937_64& random) {
  constexpr std::array<std::int64_t, 3> counts{1, 2, 17};
  constexpr std::array<std::int64_t, 8> lengths{1, 3, 8, 16, 19, 32, 64, 77};
  return {counts[random() % counts.size()], lengths[random() % 5], lengths[random() % lengths.size()]};
}

// Its dimensions may be padded, flipped, spread out, in another order and, in an input, broadcast.
tensor random_tensor(std::mt19937_64& random, const std::array<std::int64_t, 3>& extents, bool is_input) {
  std::array<std::size_t, 3> order{2, 1, 0};
  if (random() % 3 == 0) std::shuffle(order.begin(), order.end(), random);
  tensor made{extents, {}};
  std::int64_t pitch = random() % 6 == 0 ? 2 : 1;
  for (const std::size_t axis : order) {
    if (is_input && random() % 6 == 0) continue;
    const bool is_flipped = random() % 6 == 0;
    made.strides[axis] = is_flipped ? -pitch : pitch;
    made.first += is_flipped ? (extents[axis] - 1) * pitch : 0;
    made.span += (extents[axis] - 1) * pitch;
    pitch = pitch * extents[axis] + std::array{0, 0, 1, 16}[random() % 4];
  }
  return made;
}

template <class T>
void expect_random_copies() {
  std::mt19937_64 random(run_seed());
  for (int round = 0; round < 120; ++round) {
    const tensor from = random_tensor(random, random_extents(random), true);
    const tensor to = random_tensor(random, from.extents, false);
    const std::vector items = random_integers<T>(from.span);
    std::vector<T> expected(static_cast<std::size_t>(to.span), 7);
    const buffer in(items, round % 3), out(expected, round % 5 / 3);
    const std::int64_t skipped = round % 7 == 0 ? from.size() / 3 : 0;

    lanefold::transform(backend(), from.over(in) + skipped, to.over(out) + skipped, from.size() - skipped,
                        identity{});
    for (std::int64_t index = skipped; index < from.size(); ++index) {
      expected[to.position(index)] = items[from.position(index)];
    }
    ASSERT_TRUE(holds(out, expected)) << "round " << round;
  }
}

TEST_F(Layout, CopiesBytesBetweenRandomTensors) { expect_random_copies<std::uint8_t>(); }
TEST_F(Layout, CopiesWordsBetweenRandomTensors) { expect_random_copies<int>(); }

TEST_F(Layout, IsScannedInReverse) {
  std::mt19937_64 random(run_seed());
  for (int round = 0; round < 40; ++round) {
    const tensor from = random_tensor(random, random_extents(random), true);
    const std::vector items = random_integers<std::uint16_t>(from.span);
    const buffer in(items, round % 2);
    const auto sums = buffer<std::uint32_t>::unwritten(from.size());
    lanefold::inclusive_scan(backend(), reverse_iterator(from.over(in) + from.size()), sums.data(),
                             from.size());

    std::uint32_t sum = 0;
    const auto next_sum = [&](std::int64_t index) {
      return sum += items[from.position(from.size() - 1 - index)];
    };
    ASSERT_TRUE(holds(sums, tabulate(from.size(), next_sum))) << "round " << round;
  }
}

TEST_F(Layout, DividesExactlyAtAnySize) {
  constexpr std::int64_t largest = INT64_MAX;
  for (const std::int64_t extent : {1L, 2L, 3L, 7L, 641L, (1L << 32) - 1, (1L << 32) + 1, (1L << 60) - 1}) {
    const std::int64_t last_multiple = largest / extent * extent;
    for (const std::int64_t index : {0L, extent - 1, extent, last_multiple - 1, last_multiple, largest}) {
      EXPECT_EQ(detail::divisor_of(extent).quotient_of(index), index / extent) << index << " / " << extent;
    }
  }
}

TEST_F(Layout, MergesDimensionsIntoLongerRuns) {
  int items[64] = {};
  const layout_iterator rows(items + 0, {2, 3, 1, 4}, {32, 4, 9, 1});
  EXPECT_EQ(rows.size(), 24);
  EXPECT_EQ(detail::access::position(rows + 1, 12), 33);
  EXPECT_TRUE(detail::access::is_contiguous<8>(rows, 4));
  EXPECT_FALSE(detail::access::is_contiguous<8>(rows, 5));
}

#if defined(__CUDACC__)
using column_major = cuda::std::mdspan<int, cuda::std::dextents<int, 2>, cuda::std::layout_left>;
#else
// As much of std::mdspan as a layout asks for.
struct column_major {
  using element_type = int;

  int* items;
  int rows;
  int columns;

  static constexpr std::size_t rank() { return 2; }
  static constexpr bool is_always_strided() { return true; }
  [[nodiscard]] int* data_handle() const { return items; }
  [[nodiscard]] int extent(std::size_t axis) const { return axis == 0 ? rows : columns; }
  [[nodiscard]] int stride(std::size_t axis) const { return axis == 0 ? 1 : rows; }
  [[nodiscard]] const column_major& accessor() const { return *this; }
  static int& access(int* first, std::size_t position) { return first[position]; }
};
#endif

TEST(LayoutOfSpan, GoesThroughItInCOrder) {
  int items[] = {0, 1, 2, 3, 4, 5};
  const layout_iterator matrix(column_major{items, 2, 3});
  EXPECT_EQ(std::vector(matrix, matrix + matrix.size()), (std::vector{0, 2, 4, 1, 3, 5}));
}

TEST_F(Layout, RefusesBadExtentsCountsAndOverlap) {
  const buffer items(tabulate(24, [](std::int64_t index) { return static_cast<int>(index); }));
  const auto window = [&](int first, std::int64_t rows, std::int64_t pitch) {
    return layout_iterator(items.data() + first, {1, rows, 2}, {0, pitch, 1});
  };
  const auto copy = [](auto in, auto out, int count) {
    return [=] { lanefold::transform(backend(), in, out, count, identity{}); };
  };
  EXPECT_TRUE(is_refused([&] { return window(0, -1, 4); }, "negative extent"));
  EXPECT_TRUE(is_refused([&] { return window(0, INT64_MAX, 0); }, "more than"));
  EXPECT_TRUE(is_refused([&] { return window(0, 3, INT64_MIN); }, "reaches further"));
  EXPECT_TRUE(is_refused(copy(window(0, 2, 4), window(2, 3, 4), 5), "the input is too short"));
  EXPECT_TRUE(is_refused(copy(window(0, 3, 4), window(2, 3, 4) - 1, 2), "the output is too short"));
  EXPECT_TRUE(is_refused(copy(window(0, 3, 4), window(1, 3, 4), 6), "without being exactly the same"));
  EXPECT_TRUE(is_refused(copy(window(0, 3, 4), window(0, 3, 4) + 1, 5), "without being exactly the same"));
  EXPECT_TRUE(is_refused(copy(window(0, 3, 0), window(0, 3, 4), 6), "without being exactly the same"));
  EXPECT_TRUE(is_refused(copy(window(0, 3, 4), window(16, 3, 1), 6), "its items may overlap"));

  copy(window(0, 3, 4), window(0, 3, 4), 6)();
  copy(window(0, 2, 4), window(2, 2, 4), 4)();
  const std::vector halves = items.read();
  EXPECT_EQ(std::vector(halves.begin(), halves.begin() + 9), (std::vector{0, 1, 0, 1, 4, 5, 4, 5, 8}));
}

}  // namespace
}  // namespace lanefold::test
