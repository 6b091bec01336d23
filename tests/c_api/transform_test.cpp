#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;

LANEFOLD_BACKEND_SUITE(Transform);

TEST_P(Transform, MapsEveryItemAtEveryOffsetAndInPlace) {
  const jit::buffer<int32_t> in, out;
  const jit::plan transform =
      jit::build_transform(target(), in, out, jit::make_op<int32_t>("[](int x) { return x + 1; }"));
  transform.compute(0, {in.bind(nullptr, 0), out.bind(nullptr, 0)});
  for (const int64_t count : border_counts(sizeof(int32_t))) {
    const auto values = random_items<int32_t>(count);
    const auto expected = tabulate(count, [&](int64_t i) { return values[i] + 1; });
    for (std::size_t offsets = 0; offsets < 16; ++offsets) {
      const auto items = upload(values, offsets / 4);
      const auto results = blank<int32_t>(count, offsets % 4);
      transform.compute(count, {in.bind(items), out.bind(results)});
      ASSERT_TRUE(same_items(results.read(), expected)) << offsets;
      transform.compute(count, {in.bind(items), out.bind(items)});
      ASSERT_TRUE(same_items(items.read(), expected)) << offsets;
    }
  }
}

TEST_P(Transform, AdjacentDifferenceUndoesASum) {
  const jit::buffer<int32_t> in, out;
  const jit::plan difference = jit::build_adjacent_difference(target(), in, out);
  for (const int64_t count : border_counts(sizeof(int32_t))) {
    const auto steps = random_items<int32_t>(count, 100);
    std::vector<int32_t> sums(steps.size());
    std::partial_sum(steps.begin(), steps.end(), sums.begin());
    const auto results = blank<int32_t>(count, count % 4);
    difference.compute(count, {in.bind(upload(sums)), out.bind(results)});
    ASSERT_TRUE(same_items(results.read(), steps));
  }
}

TEST_P(Transform, TakesOneArgumentFromEachInputInOrder) {
  const jit::buffer<std::uint8_t> bytes;
  const jit::buffer<double> reals;
  const jit::buffer<std::int16_t> shorts;
  const jit::constant_iterator<float> half;
  const jit::buffer<double> out;
  const auto mix = jit::make_op<double>("mix", R"(
      __device__ double mix(uint8_t a, double b, int16_t c, float d) { return (a - 2 * b) * c + d; })");
  const jit::plan transform = jit::build_transform(target(), {bytes, reals, shorts, half}, out, mix);
  for (const int64_t count : border_counts(sizeof(double))) {
    const auto a = random_items<std::uint8_t>(count, 256);
    const auto b = random_items<double>(count, 1000);
    const auto c = random_items<std::int16_t>(count, 50);
    const auto results = blank<double>(count);
    transform.compute(count, {bytes.bind(upload(a, count % 2)), reals.bind(upload(b)), shorts.bind(upload(c)),
                              half.bind(0.5F), out.bind(results)});
    ASSERT_TRUE(same_items(results.read(),
                           tabulate(count, [&](int64_t i) { return (a[i] - 2 * b[i]) * c[i] + 0.5; })));
  }
}

TEST_P(Transform, GathersRowsOfAWidthThatEachCallGives) {
  const jit::buffer<int32_t> values, indices, out;
  const jit::size value_count, width;
  const jit::plan gather = jit::build_gather_rows(target(), values, value_count, indices, out, width);
  const auto table = upload(tabulate(600, [](int64_t index) { return static_cast<int32_t>(index); }));
  const std::vector<int32_t> rows{2, 0, 2, 1};
  const auto run = [&](int64_t count, int64_t row_width) {
    const auto results = blank<int32_t>(count);
    gather.compute(count,
                   {values.bind(table), value_count.bind(600), indices.bind(upload(rows)), out.bind(results),
                    width.bind(row_width)},
                   {.wait = true});
    return results.read();
  };
  for (const int64_t row_width : {1, 3, 200}) {
    const auto item_at = [&](int64_t at) {
      return static_cast<int32_t>(rows[at / row_width] * row_width + at % row_width);
    };
    EXPECT_TRUE(same_items(run(4 * row_width, row_width), tabulate(4 * row_width, item_at)));
  }
  EXPECT_TRUE(throws([&] { run(600, 300); }, error_code::invalid, {"the index 2", "2 values"}));
  EXPECT_TRUE(throws([&] { run(10, 3); }, error_code::invalid, {"10 items do not make whole rows of 3"}));
  EXPECT_TRUE(throws([&] { run(15, 3); }, error_code::invalid, {"holds 4 items", "needs 5"}));
}

TEST(Values, AreReadBeforeAnyResultIsWritten) {
  const jit::constant_iterator<int32_t> in;
  const jit::buffer<int32_t> out;
  const jit::op add_one = jit::make_op<int32_t>("[](int x) { return x + 1; }");
  for (const jit::backend backend : {jit::backend::host, jit::backend::simulator}) {
    std::vector<int32_t> items(100'000, 7);
    const jit::binding first_result = in.bind_bytes(items.data(), sizeof(int32_t));
    jit::build_transform({.backend = backend}, in, out, add_one)
        .compute(std::ssize(items), {first_result, out.bind(std::span(items))});
    EXPECT_TRUE(same_items(items, std::vector<int32_t>(items.size(), 8)));
  }
}

}  // namespace
}  // namespace lanefold::test
