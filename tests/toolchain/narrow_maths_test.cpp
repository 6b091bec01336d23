// The maths of f16 and bf16 in op source, over every bit pattern.
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

#include <lanefold/items/narrow_float.hpp>

#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

using std::uint16_t;

struct maths_function {
  const char* name;
  float (*oracle)(float);
  int tolerance;  // In units of the last place: maths libraries differ in a float's last bits.
};

constexpr std::array<maths_function, 16> functions{{
    {"trunc", [](float x) { return std::trunc(x); }, 0},
    {"ceil", [](float x) { return std::ceil(x); }, 0},
    {"floor", [](float x) { return std::floor(x); }, 0},
    {"rint", [](float x) { return std::rint(x); }, 0},
    {"sqrt", [](float x) { return std::sqrt(x); }, 0},
    {"reciprocal", [](float x) { return 1 / x; }, 0},
    {"rsqrt", [](float x) { return 1 / std::sqrt(x); }, 1},
    {"log", [](float x) { return std::log(x); }, 1},
    {"log2", [](float x) { return std::log2(x); }, 1},
    {"log10", [](float x) { return std::log10(x); }, 1},
    {"exp", [](float x) { return std::exp(x); }, 1},
    {"exp2", [](float x) { return std::exp2(x); }, 1},
    {"exp10", [](float x) { return std::pow(10.0F, x); }, 1},
    {"sin", [](float x) { return std::sin(x); }, 1},
    {"cos", [](float x) { return std::cos(x); }, 1},
    {"tanh", [](float x) { return std::tanh(x); }, 1},
}};

using results = std::array<uint16_t, functions.size()>;

// One plan calls them all, and insists that each keeps its argument's type.
jit::plan build_every_function(const jit::target& where, const jit::iterator& in, const jit::iterator& out,
                               const jit::type& result) {
  std::string calls;
  for (const maths_function& function : functions)
    calls += "same<T>(" + std::string(function.name) + "(x)), ";
  const std::string source =
      "template <class T> T same(T x) { return x; }\n"
      "template <class T> T same(float) = delete;\n"
      "template <class T> lanefold::array<T, 16> every(T x) { return {{" +
      calls + "}}; }";
  return jit::build_transform(
      where, in, out,
      jit::make_op({.entry = "[](auto x) { return every(x); }", .source = source, .result = result}));
}

template <class Narrow>
bool is_close(uint16_t bits, float exact, int tolerance) {
  if (std::isnan(exact)) return std::isnan(static_cast<float>(std::bit_cast<Narrow>(bits)));
  return std::abs(bits - std::bit_cast<uint16_t>(Narrow(exact))) <= tolerance;
}

class NarrowMaths : public BackendTest {
 protected:
  template <class Narrow>
  static void expect_results_of_float(jit::scalar kind) {
    const jit::type item = jit::scalar_type(kind);
    const jit::type row = jit::array_type(item, functions.size());
    const jit::buffer<uint16_t> in(item);
    const jit::buffer<results> out(row);
    const jit::plan plan = build_every_function({.backend = backend()}, in, out, row);

    std::vector<uint16_t> patterns(1 << 16);
    std::iota(patterns.begin(), patterns.end(), 0);
    const auto computed = blank<results>(std::ssize(patterns));
    plan.compute(std::ssize(patterns), {in.bind(upload(patterns)), out.bind(computed)});

    const std::vector<results> rows = computed.read();
    for (std::size_t column = 0; column < functions.size(); ++column) {
      const maths_function& function = functions[column];
      for (const uint16_t pattern : patterns) {
        const float x = std::bit_cast<Narrow>(pattern);
        const uint16_t bits = rows[pattern][column];
        ASSERT_TRUE(is_close<Narrow>(bits, function.oracle(x), function.tolerance))
            << function.name << "(" << x << ") gave " << static_cast<float>(std::bit_cast<Narrow>(bits));
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, NarrowMaths, all_backends(), backend_name);

TEST_P(NarrowMaths, Float16AgreesWithFloat) { expect_results_of_float<float16>(jit::scalar::f16); }

TEST_P(NarrowMaths, Bfloat16AgreesWithFloat) { expect_results_of_float<bfloat16>(jit::scalar::bf16); }

TEST_P(NarrowMaths, LeavesTheUsersOwnNamesAndTheWiderFloatsAlone) {
  jit::target where = target();
  where.prelude = "constexpr float reciprocal = 0.25F;";
  const jit::buffer<float> items;
  const jit::op mixed = jit::make_op<float>(
      "[](float x) { return reciprocal * sqrt(x) + lanefold::reciprocal(lanefold::float16(x)); }");
  const auto values = upload<float>({4, 16});
  jit::build_transform(where, items, items, mixed).compute(2, {items.bind(values)});
  EXPECT_EQ(values.read(), (std::vector<float>{0.75F, 1.0625F}));
}

TEST(ScalarSupport, GoesByTheArchitectureAndNeedsNoGpu) {
  using enum jit::support;
  EXPECT_EQ(jit::scalar_support({.arch = "sm_75"}, jit::scalar::f16), native);
  EXPECT_EQ(jit::scalar_support({.arch = "sm_75"}, jit::scalar::bf16), emulated);
  EXPECT_EQ(jit::scalar_support({.arch = "compute_80"}, jit::scalar::bf16), native);
  EXPECT_EQ(jit::scalar_support({jit::backend::host}, jit::scalar::f32), native);
}

TEST_P(NarrowMaths, IsNativeOnlyOnAGpu) {
  const bool is_native = jit::scalar_support(target(), jit::scalar::f16) == jit::support::native;
  EXPECT_EQ(is_native, backend() == jit::backend::cuda);
}

using NarrowMathsBuilds = NvrtcTest;

TEST_F(NarrowMathsBuilds, ForCardsWithAndWithoutBfloat16) {
  for (const char* arch : {"sm_75", "sm_90"}) {
    const jit::type item = jit::scalar_type(jit::scalar::bf16);
    const jit::type row = jit::array_type(item, functions.size());
    const jit::plan plan =
        build_every_function({.arch = arch}, jit::buffer<uint16_t>(item), jit::buffer<results>(row), row);
    const bool is_native = jit::scalar_support({.arch = arch}, jit::scalar::bf16) == jit::support::native;
    EXPECT_EQ(static_cast<bool>(mentions(plan.ptx(), {"cvt.rn.bf16.f32"})), is_native) << arch;
  }
}

}  // namespace
}  // namespace lanefold::test
