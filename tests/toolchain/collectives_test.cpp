// The public collectives in op source.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <tuple>

#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

// It sorts a block's keys, and then gives each the sum of those before it, less its rank among them.
const jit::kernel_source sorting_kernel{.entry = "kernel", .source = R"(
  #include <lanefold/collectives.hpp>

  void kernel(int64_t count, int* items) {
    __shared__ lanefold::sort_memory<int, 64, 2> for_sorting;
    __shared__ lanefold::fold_memory<int> for_scanning;
    int* const mine = items + 2 * threadIdx.x;
    int keys[] = {mine[0], mine[1]};
    lanefold::block_sort(for_sorting, keys);
    mine[0] = keys[0];
    mine[1] = keys[1];
    __syncthreads();
    const int64_t ranks[] = {lanefold::serial_lower_bound(items, count, keys[0]),
                             lanefold::serial_lower_bound(items, count, keys[1])};
    lanefold::block_exclusive_scan(for_scanning, keys, lanefold::plus{}, 0);
    mine[0] = keys[0] - ranks[0];
    mine[1] = keys[1] - ranks[1];
  })"};

LANEFOLD_SUITE_ON(CollectivesInSource, jit::backend::cuda, jit::backend::simulator);

TEST_P(CollectivesInSource, ServeACustomKernelOfTheRightShape) {
  const jit::buffer<int32_t> items;
  const jit::plan plan = jit::build_kernel(target(), sorting_kernel, {jit::output_parameter(items)});
  ints keys = random_items<int32_t>(128);
  const auto memory = upload(keys);
  plan.launch({.grid = 1, .block = 64}, 128, {items.bind(memory)});

  std::ranges::sort(keys);
  ints expected(keys.size());
  std::exclusive_scan(keys.begin(), keys.end(), expected.begin(), 0);
  for (std::size_t index = 0; index < keys.size(); ++index)
    expected[index] -= static_cast<int32_t>(std::ranges::lower_bound(keys, keys[index]) - keys.begin());
  EXPECT_EQ(memory.read(), expected);

  // The simulator numbers the threads of any block in one row, so only a GPU can refuse two rows.
  if (backend() != jit::backend::cuda) return;
  const auto in_two_rows = [&] {
    plan.launch({.grid = 1, .block = {32, 2}}, 128, {items.bind(memory)}, {.wait = true});
  };
  EXPECT_TRUE(throws(in_two_rows, error_code::invalid, {"one-dimensional block"}));
}

// NVRTC has no standard header, so this also shows that they include none.
TEST_F(NvrtcTest, CompilesTheCollectives) {
  const jit::buffer<int32_t> items;
  std::ignore = jit::build_kernel(where, sorting_kernel, {jit::output_parameter(items)});
}

LANEFOLD_SUITE_ON(BoundsInSource, jit::backend::cuda, jit::backend::host);

TEST_P(BoundsInSource, ServeAnyOp) {
  const jit::op digits = jit::make_op<int32_t>("digits", R"(
    #include <lanefold/collectives.hpp>

    int digits(int number) {
      const int powers[] = {0, 10, 100, 1000};
      return lanefold::serial_upper_bound(powers, 4, number);
    })");
  EXPECT_EQ(mapping(target(), digits)({0, 9, 10, 999, 1000}), (ints{1, 1, 2, 3, 4}));
}

}  // namespace
}  // namespace lanefold::test
