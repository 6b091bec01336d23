// The built-in operators in the algorithms, under their own names and the standard library's.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

// `op` is both what the library is given and, called directly, the oracle.
template <class Op>
void expect_elementwise(Op op) {
  constexpr std::int64_t count = 14 * 14;
  const std::vector lefts =
      tabulate(count, [](std::int64_t index) { return static_cast<int>(index / 14 - 7); });
  std::vector rights = tabulate(count, [](std::int64_t index) { return static_cast<int>(index % 14 - 7); });
  std::replace(rights.begin(), rights.end(), 0, 9);
  const buffer left(lefts);
  const buffer right(rights);
  const auto out = buffer<int>::unwritten(count);
  if constexpr (std::is_invocable_v<Op, int, int>) {
    lanefold::transform(backend(), left.data(), right.data(), out.data(), count, op);
    EXPECT_TRUE(
        holds(out, tabulate(count, [&](std::int64_t at) -> int { return op(lefts[at], rights[at]); })));
  } else {
    lanefold::transform(backend(), left.data(), out.data(), count, op);
    EXPECT_TRUE(holds(out, tabulate(count, [&](std::int64_t at) -> int { return op(lefts[at]); })));
  }
}

template <class T, class Op>
T reduced(const std::vector<T>& items, Op op) {
  const buffer in(items);
  const auto out = buffer<T>::unwritten(1);
  lanefold::reduce(backend(), in.data(), out.data(), in.size(), op);
  return out.read().front();
}

// Many tiles of `usual`, and `odd` once near the end.
template <class T>
std::vector<T> with_one_odd_item(T usual, T odd) {
  std::vector<T> items(many_tiles(sizeof(T)), usual);
  items[items.size() - 40] = odd;
  return items;
}

struct wrapping_sum {
  LANEFOLD_HOST_DEVICE unsigned operator()(unsigned a, unsigned b) const { return a + b; }
};

using BuiltIns = backend_test;

TEST_F(BuiltIns, Arithmetic) {
  expect_elementwise(std::plus<>{});
  expect_elementwise(std::minus<>{});
  expect_elementwise(std::multiplies<>{});
  expect_elementwise(std::divides<>{});
  expect_elementwise(std::modulus<>{});
  expect_elementwise(std::negate<>{});
  expect_elementwise(std::identity{});
}

TEST_F(BuiltIns, Comparisons) {
  expect_elementwise(std::equal_to<>{});
  expect_elementwise(std::not_equal_to<>{});
  expect_elementwise(std::less<>{});
  expect_elementwise(std::less_equal<>{});
  expect_elementwise(std::greater<>{});
  expect_elementwise(std::greater_equal<>{});
}

TEST_F(BuiltIns, BitsAndLogic) {
  expect_elementwise(std::bit_and<>{});
  expect_elementwise(std::bit_or<>{});
  expect_elementwise(std::bit_xor<>{});
  expect_elementwise(std::bit_not<>{});
  expect_elementwise(std::logical_and<>{});
  expect_elementwise(std::logical_or<>{});
  expect_elementwise(std::logical_not<>{});
}

TEST_F(BuiltIns, TypedStandardOperatorsConvertTheirOperands) { expect_elementwise(std::less<unsigned>{}); }

TEST_F(BuiltIns, IntegerSumsWrap) {
  constexpr int highest = std::numeric_limits<int>::max();
  expect_folds<int>({highest, 1, highest, 1}, plus{}, {highest, -highest - 1, -1, 0});
}

TEST_F(BuiltIns, ZeroIsNotTakenForTheIdentity) {
  std::vector items(2000, 1);
  items[0] = 3;
  items[1500] = 2;
  expect_folds(items, multiplies{}, tabulate(2000, [](std::int64_t index) { return index < 1500 ? 3 : 6; }));

  EXPECT_EQ(reduced(with_one_odd_item(1, -3), multiplies{}), -3);
  EXPECT_EQ(reduced(with_one_odd_item<std::int8_t>(-9, -3), maximum{}), -3);
  EXPECT_EQ(reduced(with_one_odd_item<std::uint16_t>(0xff, 0x1f0), bit_and{}), 0xf0);
  EXPECT_TRUE(reduced(with_one_odd_item(true, true), logical_and{}));
  EXPECT_FALSE(reduced(with_one_odd_item(true, false), logical_and{}));
}

TEST_F(BuiltIns, NoFiniteSentinelStandsInForInfinity) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  EXPECT_EQ(reduced(std::vector(3, infinity), minimum{}), infinity);
  EXPECT_EQ(reduced(std::vector{-infinity}, maximum{}), -infinity);
  EXPECT_EQ(reduced(with_one_odd_item(infinity, infinity), minimum{}), infinity);
}

TEST_F(BuiltIns, NanIsCarriedOn) {
  const std::int64_t tile = scan_tile(sizeof(float));
  for (const std::int64_t place : {std::int64_t{0}, std::int64_t{1}, tile - 1, tile, 3 * tile + 1}) {
    std::vector items(4 * tile, 9.0F);
    std::fill_n(items.begin(), place, 2.0F);
    items[place] = std::numeric_limits<float>::quiet_NaN();
    const buffer in(items);
    lanefold::inclusive_scan(backend(), in.data(), in.data(), in.size(), maximum{});
    const std::vector<float> out = in.read();
    EXPECT_EQ(std::count(out.begin(), out.begin() + place, 2.0F), place);
    EXPECT_TRUE(std::all_of(out.begin() + place, out.end(), [](float item) { return std::isnan(item); }));
    EXPECT_TRUE(std::isnan(reduced(items, minimum{})));
  }
}

TEST_F(BuiltIns, AnOperatorMarkedCommutativeGivesTheSameResults) {
  const std::vector items = random_integers<unsigned>(many_tiles(sizeof(unsigned)));
  expect_folds(items, commutative(wrapping_sum{}), serial_scan(items, wrapping_sum{}));
}

}  // namespace
}  // namespace lanefold::test
