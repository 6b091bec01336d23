// log_add_exp, compose_affine, merge_moments and moments.
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using BuiltInFolds = backend_test;

struct gated_input {
  float16 gate;
  float16 input;
};

template <class Op, class Input, class Output = Input>
using accumulator_for = detail::accumulator_type<void, Op, Input, void, Output, void>;

static_assert(std::is_same_v<accumulator_for<log_add_exp, bfloat16>, float>);
static_assert(std::is_same_v<accumulator_for<log_add_exp, int, double>, double>);
static_assert(std::is_same_v<accumulator_for<compose_affine, gated_input>, tuple<float, float>>);
static_assert(std::is_same_v<accumulator_for<compose_affine, tuple<bool, double>>, tuple<double, double>>);
static_assert(std::is_same_v<accumulator_for<compose_affine, tuple<float, std::complex<double>>>,
                             tuple<double, std::complex<double>>>);
static_assert(std::is_same_v<accumulator_for<compose_affine, tuple<complex<float>, float>>,
                             tuple<complex<float>, complex<float>>>);
static_assert(!detail::callable<log_add_exp, int, int>);
static_assert(!detail::callable<compose_affine, tuple<float, int>, tuple<float, int>>);
static_assert(!detail::callable<merge_moments, tuple<float, float, float>, tuple<float, float, float>>);

TEST_F(BuiltInFolds, LogAddExpIsRightForInfinities) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const buffer<float> in{-infinity, -infinity, 1000,          -infinity, infinity,
                         infinity,  1,         std::nanf(""), infinity};
  const auto out = buffer<float>::unwritten(in.size());
  const auto total = buffer<float>::unwritten(1);
  lanefold::inclusive_scan(backend(), in.data(), out.data(), in.size(), log_add_exp{}, no_init,
                           lanefold::total(total.data()));
  const std::vector<float> found = out.read();
  EXPECT_EQ(std::vector(found.begin(), found.begin() + 7),
            (std::vector<float>{-infinity, -infinity, 1000, 1000, infinity, infinity, infinity}));
  EXPECT_TRUE(std::isnan(found[7]) && std::isnan(found[8]));

  lanefold::inclusive_scan(backend(), in.data(), out.data(), 0, log_add_exp{}, no_init,
                           lanefold::total(total.data()));
  EXPECT_TRUE(holds(total, {-infinity}));
}

TEST_F(BuiltInFolds, LogAddExpKeepsASmallTerm) {
  const auto lows = tabulate(2000, [](std::int64_t index) { return static_cast<float>(index) / -100; });
  const buffer in(lows);
  lanefold::transform(backend(), constant_iterator(0.0F), in.data(), in.data(), in.size(), log_add_exp{});
  const std::vector<float> found = in.read();
  for (std::size_t index = 0; index < lows.size(); ++index) {
    const double expected = std::log1p(std::exp(static_cast<double>(lows[index])));
    ASSERT_NEAR(found[index], expected, 2e-6 * expected) << lows[index];
  }
}

TEST_F(BuiltInFolds, ComposeAffineSolvesARecurrence) {
  const std::int64_t count = many_tiles(2 * sizeof(float));
  const auto steps = tabulate(count, [](std::int64_t index) {
    const auto bits = static_cast<int>(scramble(index) % 64);
    return gated_input{bits == 0 ? 0.0F : (bits % 2 == 0 ? 1.0F : -1.0F), static_cast<float>(bits)};
  });
  const buffer in(steps);
  const auto states = buffer<float>::unwritten(count);
  lanefold::inclusive_scan(backend(), in.data(), zip_iterator(discard_iterator{}, states.data()), count,
                           compose_affine{}, gated_input{1.0F, 3.0F});
  std::vector<float> expected;
  float state = 3;
  for (const gated_input& step : steps) {
    state = static_cast<float>(step.gate) * state + static_cast<float>(step.input);
    expected.push_back(state);
  }
  EXPECT_EQ(states.read(), expected);
}

TEST_F(BuiltInFolds, MomentsKeepTheVarianceOfValuesFarFromZero) {
  const std::int64_t count = many_tiles(16) / 4 * 4;
  const buffer in(tabulate(count, [](std::int64_t index) { return static_cast<float>(10'000 + index % 4); }));
  const auto found = buffer<float>::unwritten(2);
  lanefold::moments(backend(), in.data(), found.data(), found.data() + 1, count, 1);
  EXPECT_NEAR(found.read()[0], 10'001.5, 0.01);
  EXPECT_NEAR(found.read()[1], 1.25 * static_cast<double>(count) / static_cast<double>(count - 1), 0.005);

  lanefold::moments(backend(), in.data(), found.data(), found.data() + 1, 0);
  EXPECT_TRUE(std::isnan(found.read()[0]) && std::isnan(found.read()[1]));
}

TEST(BuiltInFoldOperators, MergeMomentsCountsBeyondAFloat) {
  using group = tuple<std::int64_t, float, float>;
  constexpr std::int64_t many = std::int64_t{1} << 40;
  EXPECT_EQ(merge_moments{}(group(many, 2, 8), to_moments{}(2.0F)), group(many + 1, 2, 8));
  EXPECT_EQ(merge_moments{}(group(2, 1, 2), group(2, 5, 2)), group(4, 3, 20));
  EXPECT_EQ(merge_moments{}(merge_moments::identity<group>(), group(3, 3e38F, 1)), group(3, 3e38F, 1));
}

}  // namespace
}  // namespace lanefold::test
