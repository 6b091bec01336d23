// The iterators that have no memory beneath them: generate, tabulate-output and shuffle.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <map>
#include <vector>

#include "support/checks.hpp"

namespace lanefold::test {
namespace {

static_assert(std::random_access_iterator<shuffle_iterator>);

struct square_of_index {
  LANEFOLD_HOST_DEVICE std::int64_t operator()(std::int64_t index) const { return index * index; }
};

struct stores_backwards {
  std::int64_t* last;

  LANEFOLD_HOST_DEVICE void operator()(std::int64_t index, std::int64_t item) const { last[-index] = item; }
};

using GeneratedIterators = backend_test;

TEST_F(GeneratedIterators, FunctionsSeeTheirIndices) {
  const buffer<std::int64_t> out{-1, -1, -1, -1};
  lanefold::copy(backend(), generate_iterator(square_of_index{}) + 2,
                 tabulate_output_iterator(stores_backwards{out.end() - 1}) + 1, 3);
  EXPECT_TRUE(holds(out, {16, 9, 4, -1}));
}

TEST_F(GeneratedIterators, AShuffleGivesEachIndexOnce) {
  const auto order_of = [](std::int64_t length, std::int64_t count) {
    const auto out = buffer<std::int64_t>::unwritten(count);
    lanefold::copy(backend(), shuffle_iterator(length, 42), out.data(), count);
    return out.read();
  };
  EXPECT_EQ(order_of(8, 10), (std::vector<std::int64_t>{7, 4, 0, 1, 6, 2, 5, 3, 8, 9}));
  for (const std::int64_t length : {1, 256, 257, 3000}) {
    std::vector<std::int64_t> order = order_of(length, length);
    std::ranges::sort(order);
    ASSERT_EQ(order, tabulate(length, [](std::int64_t index) { return index; }));
  }
}

// With 23 degrees of freedom, chance exceeds this limit once in a thousand.
TEST(Shuffle, EveryOrderIsAsLikely) {
  constexpr int seeds = 4800;
  std::map<std::array<std::int64_t, 4>, int> tally;
  for (int seed = 0; seed < seeds; ++seed) {
    const shuffle_iterator order(4, seed);
    ++tally[{order[0], order[1], order[2], order[3]}];
  }
  ASSERT_EQ(tally.size(), 24U);
  constexpr double expected = seeds / 24.0;
  double chi_squared = 0;
  for (const auto& [order, seen] : tally) chi_squared += (seen - expected) * (seen - expected) / expected;
  EXPECT_LT(chi_squared, 49.7);
}

TEST(Shuffle, OnlyTheSameShuffleIsInPlace) {
  std::array<int, 8> items{};
  const auto shuffled = [&](int seed) {
    return permutation_iterator(items.data(), shuffle_iterator(8, seed), 8);
  };
  lanefold::copy(host_backend{}, shuffled(1), shuffled(1), 8);
  EXPECT_TRUE(is_refused([&] { lanefold::copy(host_backend{}, shuffled(1), shuffled(2), 8); }, "overlaps"));
}

}  // namespace
}  // namespace lanefold::test
