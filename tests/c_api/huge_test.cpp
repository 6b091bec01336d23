// Counts and byte offsets that do not fit 32 bits. The simulator would take hours over them.
#include <cstdint>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using std::int64_t;
using std::uint32_t;

class Huge : public BackendTest {};

INSTANTIATE_TEST_SUITE_P(, Huge, testing::Values(jit::backend::cuda, jit::backend::host), backend_name);

TEST_P(Huge, ScanOfMoreThan2To32Items) {
  constexpr int64_t count = (int64_t{1} << 32) + 1;
  const jit::constant_iterator<int64_t> ones;
  // Keeps the last sum alone, where a buffer would need 32 GiB.
  const auto keep_last = jit::make_stateful_op<int64_t, int64_t*>(R"([](int64_t* last, int64_t sum) {
    if (sum > int64_t{1} << 32) *last = sum;
    return sum;
  })");
  const jit::buffer<int64_t> total;
  const jit::plan scan = jit::build_inclusive_scan(
      target(), ones, jit::transform_output_iterator(jit::discard_iterator<int64_t>(), keep_last),
      jit::plus{}, jit::no_init, {.total = total});
  const auto results = blank<int64_t>(2);
  scan.compute(count, {ones.bind(1), keep_last.bind(results.data()), total.bind(results.data() + 1, 1)});
  EXPECT_EQ(results.read(), (std::vector{count, count}));
}

TEST_P(Huge, ReduceOfMoreThan2To32Items) {
  constexpr int64_t count = (int64_t{1} << 32) + 5;
  const jit::counting_iterator<int64_t> indices;
  const jit::buffer<int64_t> out;
  const auto largest = blank<int64_t>(1);
  jit::build_reduce(target(), indices, out, jit::maximum{})
      .compute(count, {indices.bind(0), out.bind(largest)});
  EXPECT_EQ(largest.front(), count - 1);
}

TEST_P(Huge, TransformOfMoreThan4GiB) {
  constexpr int64_t count = (int64_t{1} << 30) + 4096;
  const jit::counting_iterator<uint32_t> indices;
  const jit::buffer<uint32_t> items;
  const jit::buffer<int64_t> out;
  const jit::op increment = jit::make_op<uint32_t>("[](uint32_t x) { return x + 1; }");
  const auto values = blank<uint32_t>(count);
  jit::build_transform(target(), indices, items, increment)
      .compute(count, {indices.bind(0), items.bind(values)});
  jit::build_transform(target(), items, items, increment).compute(count, {items.bind(values)});

  const jit::op is_right = jit::make_op<int64_t>("[](auto x) { return x.value_0 == x.value_1 + 2; }");
  const auto right_items = blank<int64_t>(1);
  jit::build_reduce(target(), jit::transform_iterator(jit::zip_iterator(items, indices), is_right), out)
      .compute(count, {items.bind(values), indices.bind(0), out.bind(right_items)});
  EXPECT_EQ(right_items.front(), count);
}

}  // namespace
}  // namespace lanefold::test
