// The built-in operators and number types, called directly. No back end takes part.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <lanefold/operators.hpp>

#include "support/items.hpp"

namespace lanefold::test {
namespace {

template <class T>
constexpr T highest = std::numeric_limits<T>::max();
template <class T>
constexpr T lowest = std::numeric_limits<T>::lowest();

static_assert(std::is_same_v<std::invoke_result_t<plus, std::int8_t, std::int8_t>, int>);
static_assert(std::is_same_v<std::invoke_result_t<plus, std::int64_t, float>, float>);
static_assert(std::is_same_v<std::invoke_result_t<plus, float16, bfloat16>, float>);
static_assert(std::is_same_v<std::invoke_result_t<multiplies, complex<float>, double>, complex<double>>);
static_assert(std::is_same_v<std::invoke_result_t<minimum, float16, float16>, float16>);
static_assert(!std::is_invocable_v<bit_and, float, float>);
static_assert(!std::is_invocable_v<maximum, complex<float>, complex<float>>);

// The sanitized build runs these too, and so proves that the overflows are defined.
TEST(Arithmetic, IntegersWrap) {
  EXPECT_EQ(plus{}(highest<int>, 1), lowest<int>);
  EXPECT_EQ(minus{}(lowest<std::int64_t>, 1), highest<std::int64_t>);
  EXPECT_EQ(multiplies{}(highest<int>, 2), -2);
  EXPECT_EQ(multiplies{}(highest<std::uint16_t>, highest<std::uint16_t>), -131071);
  EXPECT_EQ(negate{}(lowest<int>), lowest<int>);
}

TEST(Arithmetic, IntegerDivisionNeverTraps) {
  EXPECT_EQ(divides{}(7, 0), 0);
  EXPECT_EQ(modulus{}(7, 0), 0);
  EXPECT_EQ(divides{}(lowest<int>, -1), lowest<int>);
  EXPECT_EQ(modulus{}(lowest<int>, -1), 0);
  EXPECT_EQ(divides{}(highest<unsigned>, highest<unsigned>), 1U);
}

TEST(Arithmetic, MinimumAndMaximumCarryNanFromEitherSide) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_TRUE(std::isnan(minimum{}(nan, 1.0)));
  EXPECT_TRUE(std::isnan(minimum{}(1.0, nan)));
  EXPECT_TRUE(std::isnan(maximum{}(nan, 1.0)));
  EXPECT_TRUE(std::isnan(maximum{}(1.0, nan)));
  EXPECT_TRUE(std::isnan(static_cast<float>(maximum{}(float16(1), float16(nan)))));
}

TEST(Arithmetic, TheLeftOperandWinsATie) {
  EXPECT_TRUE(std::signbit(maximum{}(-0.0, 0.0)));
  EXPECT_FALSE(std::signbit(minimum{}(0.0, -0.0)));
}

TEST(Arithmetic, RecordsGoFieldByField) {
  EXPECT_EQ(plus{}(affine{1, 2}, affine{10, 20}), (affine{11, 22}));
  EXPECT_EQ(multiplies{}(tuple(2, 0.5), tuple(3, 0.5)), tuple(6, 0.25));
}

TEST(Arithmetic, ComplexNumbers) {
  using number = std::complex<double>;
  EXPECT_EQ(multiplies{}(number(1, 2), number(3, 4)), number(-5, 10));
  EXPECT_EQ(divides{}(number(-5, 10), number(3, 4)), number(1, 2));
  EXPECT_EQ(divides{}(number(0x1p1000, 0), number(0, 0x1p1000)), number(0, -1)) << "the norm overflows";
}

// Checks every finite value, and the ties on both sides of it.
template <class Narrow>
void expect_rounding_to_nearest_even(std::uint16_t infinity_bits) {
  const auto value_of = [](int bits) -> double {
    return std::bit_cast<Narrow>(static_cast<std::uint16_t>(bits));
  };
  const auto bits_of = [](double value) -> int { return std::bit_cast<std::uint16_t>(Narrow(value)); };
  for (int bits = 0; bits + 1 < infinity_bits; ++bits) {
    const double tie = (value_of(bits) + value_of(bits + 1)) / 2;
    ASSERT_EQ(bits_of(value_of(bits)), bits);
    ASSERT_EQ(bits_of(-value_of(bits)), bits | 0x8000);
    ASSERT_EQ(bits_of(tie), bits + bits % 2);
    ASSERT_EQ(bits_of(std::nextafter(tie, 0.0)), bits);
    ASSERT_EQ(bits_of(std::nextafter(tie, highest<double>)), bits + 1);
  }
  EXPECT_EQ(bits_of(1e300), infinity_bits);
  EXPECT_TRUE(std::isinf(value_of(infinity_bits)));
  EXPECT_TRUE(std::isnan(value_of(bits_of(std::numeric_limits<double>::quiet_NaN()))));
}

TEST(NarrowFloats, Float16) {
  EXPECT_EQ(std::bit_cast<std::uint16_t>(float16(1)), 0x3c00);
  EXPECT_EQ(static_cast<float>(std::bit_cast<float16>(std::uint16_t{1})), 0x1p-24F);
  expect_rounding_to_nearest_even<float16>(0x7c00);
}

TEST(NarrowFloats, Bfloat16) {
  EXPECT_EQ(std::bit_cast<std::uint16_t>(bfloat16(1)), 0x3f80);
  expect_rounding_to_nearest_even<bfloat16>(0x7f80);
}

}  // namespace
}  // namespace lanefold::test
