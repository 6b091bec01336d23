// Which type partial results have, and how stores convert them.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"

namespace lanefold::test {
namespace {

struct sum_declared_wide {
  using result_type = std::int64_t;
  LANEFOLD_HOST_DEVICE std::int64_t operator()(std::int64_t a, std::int64_t b) const { return a + b; }
};

struct sum_of_wide_parameters {
  LANEFOLD_HOST_DEVICE auto operator()(const std::int64_t& a, const std::int64_t& b) const { return a + b; }
};

struct generic_sum {
  template <class T>
  LANEFOLD_HOST_DEVICE T operator()(T a, T b) const {
    return static_cast<T>(a + b);
  }
};

struct copy_of_int {
  LANEFOLD_HOST_DEVICE int operator()(int x) const { return x; }
};

struct generic_half {
  template <class T>
  LANEFOLD_HOST_DEVICE T operator()(T x) const {
    return x / 2;
  }
};

struct generic_sum_of_pairs {
  template <class Pair>
  LANEFOLD_HOST_DEVICE Pair operator()(const Pair& a, const Pair& b) const {
    return {get<0>(a) + get<0>(b), get<1>(a) + get<1>(b)};
  }
};

struct weighted_count {
  bfloat16 weight;
  int count;
};

// Reduces `items` into one Out. Its guard bytes show a store that is too wide.
template <class Out, class In, class... Arguments>
Out reduced_into(const std::vector<In>& items, Arguments... arguments) {
  const buffer in(items);
  const auto out = buffer<Out>::unwritten(1);
  lanefold::reduce(backend(), in.data(), out.data(), in.size(), arguments...);
  return out.read().front();
}

template <class Narrow>
void expect_sums_of_ones(std::int64_t count) {
  const auto rounded_once = [](std::int64_t index) { return Narrow(index + 1); };
  expect_folds(std::vector(count, Narrow(1)), plus{}, tabulate(count, rounded_once));
}

using Accumulator = backend_test;

TEST_F(Accumulator, ASumWidensToItsOutput) {
  for (const std::int64_t count : {std::int64_t{300}, many_tiles(sizeof(std::uint64_t))}) {
    const buffer ones(std::vector<std::uint8_t>(count, 1), 3);
    const auto out = buffer<std::uint64_t>::unwritten(count);
    lanefold::inclusive_scan(backend(), ones.data(), out.data(), count);
    EXPECT_TRUE(holds(out, tabulate(count, [](std::int64_t index) -> std::uint64_t { return index + 1; })));
  }
}

TEST_F(Accumulator, StoresConvert) {
  EXPECT_EQ(reduced_into<double>(std::vector{1, 2, 3}), 6.0);
  EXPECT_EQ(reduced_into<int>(std::vector{1, 2, 3}, plus{}, std::int64_t{0}), 6);
}

TEST_F(Accumulator, SixteenBitFloatsAddUpInThirtyTwoBits) {
  expect_sums_of_ones<float16>(4096);
  expect_sums_of_ones<bfloat16>(1024);
  expect_sums_of_ones<bfloat16>(many_tiles(sizeof(float)));
}

TEST_F(Accumulator, SixteenBitFloatsWidenUnderAnyOperatorThatDeclaresNoType) {
  const std::vector ones(4000, bfloat16(1));
  EXPECT_EQ(reduced_into<float>(ones, generic_sum{}), 4000);

  const buffer in(ones);
  const auto sums = buffer<float>::unwritten(2);
  lanefold::reduce(backend(), zip_iterator(in.data(), constant_iterator(float16(0.5F + 0x1p-10F))),
                   zip_iterator(sums.data(), sums.data() + 1), in.size(), generic_sum_of_pairs{});
  EXPECT_TRUE(holds(sums, {4000, 2003.90625F}));
}

TEST_F(Accumulator, AStructsSixteenBitFloatsAreRoundedOnce) {
  const buffer in(std::vector(1000, weighted_count{1, 1}));
  lanefold::inclusive_scan(backend(), in.data(), in.data(), in.size());
  for (const weighted_count& sum : in.read()) ASSERT_EQ(sum.weight, bfloat16(sum.count));
}

TEST_F(Accumulator, ASumDoesNotWrapOnItsWayToAFunction) {
  const buffer<bool> truths{true, true, true};
  const auto out = buffer<int>::unwritten(3);
  lanefold::inclusive_scan(backend(), truths.data(), transform_output_iterator(out.data(), copy_of_int{}), 3);
  EXPECT_TRUE(holds(out, {1, 2, 3}));

  const buffer<std::uint8_t> bytes{200, 200, 200};
  const transform_output_iterator halves(out.end(), generic_half{});
  lanefold::inclusive_scan(backend(), zip_iterator(bytes.data(), truths.data()),
                           zip_iterator(reverse_iterator(halves), discard_iterator{}), 3);
  EXPECT_TRUE(holds(out, {300, 200, 100}));
}

TEST_F(Accumulator, ALogicalFoldIsZeroOrOneFromTheFirstItemOn) {
  const buffer<float> in{0.5F, 7, 0};
  const auto out = buffer<int>::unwritten(3);
  lanefold::inclusive_scan(backend(), in.data(), out.data(), 3, logical_and{});
  EXPECT_TRUE(holds(out, {1, 1, 0}));
  lanefold::exclusive_scan(backend(), in.data(), out.data(), 3, std::logical_or<>{}, 9, accumulator<int>);
  EXPECT_TRUE(holds(out, {1, 1, 1}));
  EXPECT_EQ(reduced_into<int>(std::vector{256}, logical_or{}), 1);
}

TEST_F(Accumulator, TruthValuesMayBeFoldedByInequality) {
  EXPECT_TRUE(reduced_into<bool>(std::vector(1001, true), not_equal_to{}));
}

TEST_F(Accumulator, AnIntegerInitOverFloatsAddsFloats) {
  EXPECT_EQ(reduced_into<float>(std::vector{0.25F, 0.5F}, generic_sum{}, 0), 0.75F);
}

TEST_F(Accumulator, OnlyBuiltInSumsAndProductsWiden) {
  EXPECT_EQ(reduced_into<int>(std::vector<std::uint8_t>(300, 1), generic_sum{}), 300 % 256);
  EXPECT_EQ(reduced_into<std::int64_t>(std::vector<std::uint8_t>(40, 2), multiplies{}),
            std::int64_t{1} << 40);
}

TEST_F(Accumulator, AnOperatorMayDeclareIt) {
  EXPECT_EQ(reduced_into<int>(std::vector<std::uint8_t>(300, 1), sum_declared_wide{}), 300);
}

TEST_F(Accumulator, TheOptionOverridesEverything) {
  EXPECT_EQ(reduced_into<int>(std::vector(300, 1), sum_declared_wide{}, 0.0, accumulator<std::uint8_t>),
            300 % 256);
}

TEST_F(Accumulator, AnOperatorsParametersDeclareIt) {
  EXPECT_EQ(reduced_into<std::int64_t>(std::vector<std::uint8_t>(300, 1), sum_of_wide_parameters{}), 300);
}

TEST_F(Accumulator, EachFieldOfAZipFollowsTheRule) {
  const buffer bytes(std::vector<std::uint8_t>(4096, 1));
  const buffer halves(std::vector(4096, float16(1.25F)));
  const auto count = buffer<std::int64_t>::unwritten(1);
  const auto sum = buffer<float>::unwritten(1);
  lanefold::reduce(backend(), zip_iterator(bytes.data(), halves.data()),
                   zip_iterator(count.data(), sum.data()), 4096, plus{}, tuple(0, 0));
  EXPECT_EQ(count.read().front(), 4096);
  EXPECT_EQ(sum.read().front(), 5120.0F);
}

TEST_F(Accumulator, ArgMinFindsTheFirstNotANumber) {
  std::vector<float> items(many_tiles(sizeof(tuple<float, int>)), 1);
  items[16] = items[900] = std::nanf("");
  items[20] = 0;
  const buffer in(items);
  const auto index = buffer<int>::unwritten(1);
  lanefold::reduce(backend(), zip_iterator(in.data(), counting_iterator(0)),
                   zip_iterator(discard_iterator(), index.data()), in.size(), minimum{});
  EXPECT_EQ(index.read().front(), 16);
}

}  // namespace
}  // namespace lanefold::test
