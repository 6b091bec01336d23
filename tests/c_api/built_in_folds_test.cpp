// log_add_exp, compose_affine and merge_moments in plans, which are saved and loaded before they run.
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

LANEFOLD_BACKEND_SUITE(BuiltInFolds);

TEST_P(BuiltInFolds, LogAddExpAccumulatesHalfFloatsInFloat) {
  const jit::type half = jit::scalar_type(jit::scalar::f16);
  const jit::buffer<std::uint16_t> in(half), out(half);
  const jit::plan built = jit::build_reduce(target(), in, out, jit::log_add_exp{});
  std::vector<std::uint16_t> logits(5001, 0x4200);  // 3
  logits.front() = 0xFC00;                          // Minus infinity.
  const auto sum = blank<std::uint16_t>(1);
  jit::plan::load(built.save(), {in, out}).compute(5001, {in.bind(upload(logits)), out.bind(sum)});
  EXPECT_EQ(sum.front(), 0x49C2);  // 11.516, the nearest to 3 + log(5000).
  EXPECT_NE(built.source().find("reduce_job<float"), std::string::npos);
}

TEST_P(BuiltInFolds, ComposeAffineMultipliesItsFactorsInTheOffsetsType) {
  const jit::buffer<std::int8_t> factors;
  const jit::buffer<float> offsets, states;
  const jit::iterator out = jit::zip_iterator(jit::discard_iterator<std::int8_t>(), states);
  const jit::plan built =
      jit::build_inclusive_scan(target(), jit::zip_iterator(factors, offsets), out, jit::compose_affine{});
  constexpr std::int64_t count = 100;
  const auto powers = blank<float>(count);
  const auto impulse = tabulate(count, [](std::int64_t index) { return index == 0 ? 1.0F : 0.0F; });
  jit::plan::load(built.save(), {factors, offsets, states})
      .compute(count, {factors.bind(upload(std::vector<std::int8_t>(count, 2))),
                       offsets.bind(upload(impulse)), states.bind(powers)});
  EXPECT_EQ(powers.read(),
            tabulate(count, [](std::int64_t index) { return std::ldexp(1.0F, static_cast<int>(index)); }));
}

TEST_P(BuiltInFolds, MergeMomentsTakesAnyStructOfThem) {
  struct group {
    std::uint32_t size;
    double mean;
    double squares;
  };
  const jit::type item = jit::struct_type<group>(
      "group", {{"size", &group::size}, {"mean", &group::mean}, {"squares", &group::squares}});
  const jit::buffer<group> in(item), out(item);
  const jit::plan built = jit::build_reduce(target(), in, out, jit::merge_moments{});
  const auto merged = blank<group>(1);
  jit::plan::load(built.save(), {in, out})
      .compute(3, {in.bind(upload<group>({{2, 1, 2}, {0, 9, 9}, {2, 5, 2}})), out.bind(merged)});
  EXPECT_EQ(merged.front().size, 4);
  EXPECT_EQ(merged.front().mean, 3);
  EXPECT_EQ(merged.front().squares, 20);
}

TEST(BuiltInFoldTypes, ThoseThatDoNotFitAreRefused) {
  const jit::target host{jit::backend::host};
  const jit::buffer<int> integers;
  const jit::buffer<float> floats;
  const jit::iterator truncating = jit::zip_iterator(floats, integers);
  const jit::iterator uncounted = jit::zip_iterator(floats, floats, floats);
  EXPECT_TRUE(throws([&] { return jit::build_reduce(host, integers, integers, jit::log_add_exp{}); },
                     error_code::invalid, {"log_add_exp", "real floats"}));
  EXPECT_TRUE(throws(
      [&] { return jit::build_transform(host, {truncating, truncating}, truncating, jit::compose_affine{}); },
      error_code::invalid, {"compose_affine", "b is a float"}));
  EXPECT_TRUE(throws([&] { return jit::build_reduce(host, uncounted, uncounted, jit::merge_moments{}); },
                     error_code::invalid, {"merge_moments", "integer count"}));
}

}  // namespace
}  // namespace lanefold::test
