// Scalar types, the accumulator rule, and the arithmetic of the built-in ops.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <limits>
#include <typeinfo>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint16_t;
using std::uint8_t;
using std::vector;

// The items are differences of small numbers, so their sums are exact in every type however they are
// bracketed.
template <class Item>
void expect_sums_of() {
  SCOPED_TRACE(typeid(Item).name());
  const jit::buffer<Item> in, out;
  const jit::plan scan = jit::build_inclusive_scan(BackendTest::target(), in, out);
  const auto as_item = [](int number) { return static_cast<Item>(number); };
  const int64_t count = BackendTest::several_tiles(sizeof(Item));
  const vector<int> sums = random_items<int>(count);
  const auto steps = tabulate(count, [&](int64_t i) { return as_item(sums[i] - (i > 0 ? sums[i - 1] : 0)); });
  const auto results = BackendTest::blank<Item>(count);
  scan.compute(count, {in.bind(BackendTest::upload(steps, 1)), out.bind(results)});
  EXPECT_TRUE(same_items(results.read(), tabulate(count, [&](int64_t i) { return as_item(sums[i]); })));
}

LANEFOLD_BACKEND_SUITE(Scalars);

TEST_P(Scalars, SignedIntegers) {
  expect_sums_of<std::int8_t>();
  expect_sums_of<std::int16_t>();
  expect_sums_of<int32_t>();
  expect_sums_of<int64_t>();
}

TEST_P(Scalars, UnsignedIntegers) {
  expect_sums_of<uint8_t>();
  expect_sums_of<uint16_t>();
  expect_sums_of<std::uint32_t>();
  expect_sums_of<std::uint64_t>();
}

TEST_P(Scalars, RealAndComplexNumbers) {
  expect_sums_of<float>();
  expect_sums_of<double>();
  expect_sums_of<std::complex<float>>();
  expect_sums_of<std::complex<double>>();
}

TEST_P(Scalars, SixteenBitFloatsAccumulateAsFloat) {
  struct format {
    jit::scalar kind;
    uint16_t one;
    int64_t count;
    uint16_t sum;
  };
  for (const auto [kind, one, count, sum] :
       {format{jit::scalar::f16, 0x3C00, 4096, 0x6C00}, format{jit::scalar::bf16, 0x3F80, 1024, 0x4480}}) {
    const jit::buffer<uint16_t> items(jit::scalar_type(kind));
    const auto ones = upload(vector(count, one));
    jit::build_inclusive_scan(target(), items, items).compute(count, {items.bind(ones)});
    const vector<uint16_t> sums = ones.read();
    EXPECT_EQ(sums.front(), one);
    EXPECT_EQ(sums.back(), sum);
  }
}

TEST_P(Scalars, Bools) {
  const jit::buffer<uint8_t> flags(jit::scalar_type(jit::scalar::boolean));
  const int64_t count = several_tiles(1);
  const auto items = upload(tabulate(count, [&](int64_t i) -> uint8_t { return i == count / 2; }));
  jit::build_inclusive_scan(target(), flags, flags, jit::logical_or{}).compute(count, {flags.bind(items)});
  EXPECT_TRUE(
      same_items(items.read(), tabulate(count, [&](int64_t i) -> uint8_t { return i >= count / 2; })));
}

TEST_P(Scalars, OpSourceKnowsEachTypeByItsName) {
  const jit::buffer<double> out;
  vector<jit::iterator> inputs;
  vector<jit::binding> bindings;
  const std::array<std::uint64_t, 2> zeros{};
  constexpr std::array<std::size_t, 15> sizes{1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
  for (std::uint32_t kind = LF_BOOL; kind <= LF_C128; ++kind) {
    const jit::constant_iterator<std::byte> zero(jit::scalar_type(static_cast<jit::scalar>(kind)));
    inputs.push_back(zero);
    bindings.push_back(zero.bind_bytes(zeros.data(), sizes.at(kind - LF_BOOL)));
  }
  // Pointers, because they do not convert to one another as numbers do.
  const jit::op check = jit::make_op<double>("[](const auto&... items) { return exactly(&items...); }", R"(
      double exactly(const bool*, const int8_t*, const int16_t*, const int32_t*, const int64_t*, const uint8_t*,
                     const uint16_t*, const uint32_t*, const uint64_t*, const lanefold::float16* half,
                     const lanefold::bfloat16*, const float*, const double*, const lanefold::complex<float>*,
                     const lanefold::complex<double>* last) {
        return sqrt(4.0 + *half + last->imag());
      })");
  const auto result = blank<double>(1);
  bindings.push_back(out.bind(result));
  jit::build_transform(target(), inputs, out, check).compute(1, bindings);
  EXPECT_EQ(result.front(), 2);
}

LANEFOLD_BACKEND_SUITE(Accumulator);

TEST_P(Accumulator, ASumWidensToItsOutput) {
  const jit::buffer<uint8_t> in;
  const jit::buffer<std::uint64_t> out;
  const jit::plan scan = jit::build_inclusive_scan(target(), in, out);
  for (const int64_t count : {int64_t{300}, several_tiles()}) {
    const auto sums = blank<std::uint64_t>(count);
    scan.compute(count, {in.bind(upload(vector<uint8_t>(count, 1))), out.bind(sums)});
    EXPECT_TRUE(same_items(sums.read(), tabulate(count, [](int64_t i) -> std::uint64_t { return i + 1; })));
  }
}

TEST_P(Accumulator, AGivenTypeWinsAndTheStoreConverts) {
  const jit::buffer<int32_t> in;
  const jit::buffer<double> out;
  const jit::plan reduce = jit::build_reduce(target(), in, out, jit::plus{}, jit::no_init,
                                             {.accumulator = jit::type_of<uint8_t>()});
  const auto sum = blank<double>(1);
  reduce.compute(3, {in.bind(upload<int32_t>({1, 2, 3})), out.bind(sum)});
  EXPECT_EQ(sum.front(), 6.0);
  reduce.compute(2, {in.bind(upload<int32_t>({200, 100})), out.bind(sum)});
  EXPECT_EQ(sum.front(), 44.0);
}

TEST_P(Accumulator, AWideInitDoesNotWidenTheStore) {
  const jit::buffer<int32_t> in, out;
  const jit::value<int64_t> init;
  const auto sum = upload<int32_t>({-1, -1});
  jit::build_reduce(target(), in, out, jit::plus{}, init)
      .compute(3, {in.bind(upload<int32_t>({1, 2, 3})), out.bind(sum), init.bind(0)});
  EXPECT_EQ(sum.read(), (vector{6, -1}));
}

TEST_P(Accumulator, AnIntegerInitOverFloatsAddsFloats) {
  const jit::buffer<float> in;
  const jit::buffer<int32_t> out;
  const jit::value<int32_t> init;
  const auto sum = blank<int32_t>(1);
  jit::build_reduce(target(), in, out, jit::plus{}, init)
      .compute(4, {in.bind(upload<float>({0.5, 0.75, 0.75, 1})), out.bind(sum), init.bind(0)});
  EXPECT_EQ(sum.front(), 3);
}

TEST_P(Accumulator, AnOpsResultTypeWinsOverInputAndOutput) {
  const jit::buffer<uint8_t> in;
  const jit::buffer<int64_t> out;
  const auto sum = blank<int64_t>(1);
  jit::build_reduce(target(), in, out, jit::make_op<uint16_t>("[](int a, int b) { return a + b; }"))
      .compute(300, {in.bind(upload(vector<uint8_t>(300, 255))), out.bind(sum)});
  EXPECT_EQ(sum.front(), 300 * 255 % 65536);
}

LANEFOLD_BACKEND_SUITE(Arithmetic);

TEST_P(Arithmetic, IntegersWrap) {
  const jit::buffer<int32_t> items;
  const auto values = upload<int32_t>({INT32_MAX, 1, -1, INT32_MAX});
  jit::build_inclusive_scan(target(), items, items).compute(4, {items.bind(values)});
  EXPECT_EQ(values.read(), (vector{INT32_MAX, INT32_MIN, INT32_MAX, -2}));
}

TEST_P(Arithmetic, MinimumAndMaximumKeepInfinitiesAndCarryNaN) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const jit::buffer<float> in, out;
  const jit::plan smallest = jit::build_reduce(target(), in, out, jit::minimum{});
  const jit::plan running_largest = jit::build_inclusive_scan(target(), in, out, jit::maximum{});
  const auto run = [&](const jit::plan& plan, const vector<float>& values) {
    const auto results = blank<float>(std::ssize(values));
    plan.compute(std::ssize(values), {in.bind(upload(values)), out.bind(results)});
    return results.read();
  };

  for (const int64_t count : border_counts(sizeof(float))) {
    ASSERT_EQ(run(smallest, vector(count, infinity)).front(), infinity) << count;
    ASSERT_TRUE(same_items(run(running_largest, vector(count, -infinity)), vector(count, -infinity)));

    vector<float> values = random_items<float>(count);
    const int64_t first_nan = count / 3;
    values[first_nan] = std::numeric_limits<float>::quiet_NaN();
    ASSERT_TRUE(std::isnan(run(smallest, values).front())) << count;
    const vector<float> largest = run(running_largest, values);
    ASSERT_TRUE(same_items(tabulate(count, [&](int64_t i) -> int { return std::isnan(largest[i]); }),
                           tabulate(count, [&](int64_t i) -> int { return i >= first_nan; })));
  }
}

LANEFOLD_BACKEND_SUITE(BuiltIns);

const vector<int32_t> left_operands{7, -9, 0, 4, 0x55, 3};
const vector<int32_t> right_operands{2, 4, 5, 4, -0x0F, 0};

// Division leaves out the last pair, whose divisor is zero.
void expect_binary(const jit::op& built_in, const std::function<int32_t(int32_t, int32_t)>& expected,
                   int64_t count = std::ssize(left_operands)) {
  const jit::buffer<int32_t> left, right, out;
  const auto results = BackendTest::blank<int32_t>(count);
  jit::build_transform(BackendTest::target(), {left, right}, out, built_in)
      .compute(count, {left.bind(BackendTest::upload(left_operands)),
                       right.bind(BackendTest::upload(right_operands)), out.bind(results)});
  EXPECT_EQ(results.read(),
            tabulate(count, [&](int64_t i) { return expected(left_operands[i], right_operands[i]); }));
}

TEST_P(BuiltIns, Arithmetic) {
  expect_binary(jit::plus{}, std::plus{});
  expect_binary(jit::minus{}, std::minus{});
  expect_binary(jit::multiplies{}, std::multiplies{});
  expect_binary(jit::divides{}, std::divides{}, std::ssize(left_operands) - 1);
  expect_binary(jit::modulus{}, std::modulus{}, std::ssize(left_operands) - 1);
  expect_binary(jit::minimum{}, std::ranges::min);
  expect_binary(jit::maximum{}, std::ranges::max);
}

TEST_P(BuiltIns, Comparisons) {
  expect_binary(jit::equal_to{}, std::equal_to{});
  expect_binary(jit::not_equal_to{}, std::not_equal_to{});
  expect_binary(jit::greater{}, std::greater{});
  expect_binary(jit::less{}, std::less{});
  expect_binary(jit::greater_equal{}, std::greater_equal{});
  expect_binary(jit::less_equal{}, std::less_equal{});
}

TEST_P(BuiltIns, LogicalAndBitwise) {
  expect_binary(jit::logical_and{}, std::logical_and{});
  expect_binary(jit::logical_or{}, std::logical_or{});
  expect_binary(jit::bit_and{}, std::bit_and{});
  expect_binary(jit::bit_or{}, std::bit_or{});
  expect_binary(jit::bit_xor{}, std::bit_xor{});
}

TEST_P(BuiltIns, Unary) {
  const jit::buffer<int32_t> in, negated, is_zero, inverted;
  const jit::iterator results = jit::zip_iterator(jit::transform_iterator(in, jit::negate{}),
                                                  jit::transform_iterator(in, jit::logical_not{}), in);
  const jit::iterator out =
      jit::zip_iterator(negated, is_zero, jit::transform_output_iterator(inverted, jit::bit_not{}));
  const auto a = blank<int32_t>(3), b = blank<int32_t>(3), c = blank<int32_t>(3);
  jit::build_transform(target(), results, out, jit::identity{})
      .compute(3, {in.bind(upload<int32_t>({5, 0, INT32_MIN})), negated.bind(a), is_zero.bind(b),
                   inverted.bind(c)});
  EXPECT_EQ(a.read(), (vector{-5, 0, INT32_MIN}));
  EXPECT_EQ(b.read(), (vector{0, 1, 0}));
  EXPECT_EQ(c.read(), (vector{-6, -1, INT32_MAX}));
}

}  // namespace
}  // namespace lanefold::test
