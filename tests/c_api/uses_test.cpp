// What people use these algorithms for, each on a case small enough to check by eye.
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(Uses);

TEST_P(Uses, ExponentialMovingAverage) {
  struct linear {
    float scale, shift;
  };
  const jit::type map =
      jit::struct_type<linear>("linear", {{"scale", &linear::scale}, {"shift", &linear::shift}});
  const jit::stateful_op<float> step(
      {.entry = "[](float w, float x) { return linear{1 - w, w * x}; }", .result = map});
  const jit::op compose = jit::make_op(
      {.entry = "[](linear f, linear g) { return linear{f.scale * g.scale, g.scale * f.shift + g.shift}; }",
       .result = map});
  const jit::buffer<float> in, out;
  const jit::constant_iterator<linear> start(map);
  const jit::plan average =
      jit::build_inclusive_scan(target(), jit::transform_iterator(in, step),
                                jit::zip_iterator(jit::discard_iterator<float>(), out), compose, start);
  const auto averages = blank<float>(3);
  average.compute(
      3, {in.bind(upload<float>({2, 4, 8})), step.bind(0.5F), out.bind(averages), start.bind({0, 2})});
  EXPECT_EQ(averages.read(), (vector<float>{2, 3, 5.5}));
}

TEST_P(Uses, LogCumulativeDistribution) {
  const jit::buffer<double> weights;
  const jit::op log_add_exp =
      jit::make_op<double>("[](double a, double b) { return fmax(a, b) + log1p(exp(-fabs(a - b))); }");
  const auto items = upload<double>({0, 0, 0});
  jit::build_inclusive_scan(target(), weights, weights, log_add_exp).compute(3, {weights.bind(items)});
  const vector<double> sums = items.read();
  EXPECT_EQ(sums[0], 0);
  EXPECT_NEAR(sums[1], std::log(2.0), 1e-12);
  EXPECT_NEAR(sums[2], std::log(3.0), 1e-12);
}

TEST_P(Uses, ArgMinTakesTheFirstOfEqualItems) {
  struct located {
    int32_t value;
    int64_t index;
  };
  const jit::type record =
      jit::struct_type<located>("located", {{"value", &located::value}, {"index", &located::index}});
  const jit::buffer<int32_t> values;
  const jit::counting_iterator<int64_t> indices;
  const jit::buffer<located> out(record);
  const jit::op lesser = jit::make_op(
      {.entry = "[](located a, located b) { return b.value < a.value ? b : a; }", .result = record});
  const jit::plan arg_min = jit::build_reduce(target(), jit::zip_iterator(values, indices), out, lesser);
  for (const int64_t count : {int64_t{3}, several_tiles()}) {
    vector<int32_t> items(count, 1);
    items.front() = 4;
    const auto found = blank<located>(1);
    arg_min.compute(count, {values.bind(upload(items)), indices.bind(0), out.bind(found)});
    EXPECT_EQ(found.front().index, 1);
  }
}

TEST_P(Uses, MeanAndVarianceInOnePass) {
  struct moments {
    double count, mean, squares;
  };
  const jit::type record = jit::struct_type<moments>(
      "moments", {{"count", &moments::count}, {"mean", &moments::mean}, {"squares", &moments::squares}});
  const jit::op merge = jit::make_op({.entry = "merge",
                                      .source = R"(
      moments merge(moments a, moments b) {
        const double count = a.count + b.count;
        const double gap = b.mean - a.mean;
        return {count, a.mean + gap * b.count / count, a.squares + b.squares + gap * gap * a.count * b.count / count};
      })",
                                      .result = record});
  const jit::buffer<float> in;
  const jit::buffer<moments> out(record);
  const jit::op single =
      jit::make_op({.entry = "[](double x) { return moments{1, x, 0}; }", .result = record});
  const auto whole = blank<moments>(1);
  jit::build_reduce(target(), jit::transform_iterator(in, single), out, merge)
      .compute(4, {in.bind(upload<float>({1, 2, 3, 4})), out.bind(whole)});
  EXPECT_DOUBLE_EQ(whole.front().mean, 2.5);
  EXPECT_DOUBLE_EQ(whole.front().squares, 5);
}

TEST_P(Uses, QuoteParity) {
  constexpr std::string_view line = R"(a,"b,c",d)";
  const jit::buffer<char> text;
  const jit::buffer<std::uint8_t> out;
  const jit::iterator quotes =
      jit::transform_iterator(text, jit::make_op<std::uint8_t>(R"([](char c) { return c == '"'; })"));
  const auto quoted = blank<std::uint8_t>(std::ssize(line));
  jit::build_inclusive_scan(target(), quotes, out, jit::bit_xor{})
      .compute(std::ssize(line), {text.bind(upload(vector(line.begin(), line.end()))), out.bind(quoted)});
  EXPECT_EQ(quoted.read(), (vector<std::uint8_t>{0, 0, 1, 1, 1, 1, 0, 0, 0}));
}

TEST_P(Uses, MaskToIndices) {
  const jit::buffer<std::uint8_t> mask;
  const jit::buffer<int32_t> ranks, indices;
  const jit::counting_iterator<int32_t> positions;
  const auto flags = upload<std::uint8_t>({1, 0, 1, 1});
  const auto counts = blank<int32_t>(4);
  jit::build_inclusive_scan(target(), mask, ranks).compute(4, {mask.bind(flags), ranks.bind(counts)});

  // Place 0 takes the items that are not selected.
  const jit::iterator places =
      jit::transform_iterator(jit::zip_iterator(mask, ranks),
                              jit::make_op<int32_t>("[](auto x) { return x.value_0 ? x.value_1 : 0; }"));
  const auto selected = blank<int32_t>(4);
  jit::build_transform(target(), positions, jit::permutation_iterator(indices, places), jit::identity{})
      .compute(4, {positions.bind(0), mask.bind(flags), ranks.bind(counts), indices.bind(selected)});
  EXPECT_EQ(without_first(selected.read()), (vector{0, 2, 3}));
}

}  // namespace
}  // namespace lanefold::test
