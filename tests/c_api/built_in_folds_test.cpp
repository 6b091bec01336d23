// log_add_exp, compose_affine and merge_moments in plans, which are saved and loaded before they run.
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

LANEFOLD_BACKEND_SUITE(BuiltInFolds);

TEST_P(BuiltInFolds, LogAddExpAccumulatesHalfFloatsInFloat) {
  const jit::buffer<float16> in, out;
  const jit::plan built = jit::build_reduce(target(), in, out, jit::log_add_exp{});
  std::vector<float16> logits(5001, float16(3.0F));
  logits.front() = -std::numeric_limits<float>::infinity();
  const auto sum = blank<float16>(1);
  jit::plan::load(built.save(), {in, out}).compute(5001, {in.bind(upload(logits)), out.bind(sum)});
  EXPECT_EQ(static_cast<float>(sum.front()), static_cast<float>(float16(3 + std::log(5000.0F))));
  EXPECT_NE(built.source().find("reduce_job<float"), std::string::npos);
}

TEST_P(BuiltInFolds, ComposeAffineMultipliesItsFactorsInTheOffsetsType) {
  const jit::buffer<std::int8_t> factors;
  const jit::buffer<float> offsets, states;
  const jit::zip_iterator out(jit::discard_iterator<std::int8_t>{}, states);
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
  const jit::zip_iterator truncating(floats, integers);
  const jit::zip_iterator uncounted(floats, floats, floats);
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
