// Long sums of floats stay close to the true ones.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"

namespace lanefold::test {
namespace {

using Accuracy = backend_test;

// The simulator is slow, and a warp of a GPU adds a run of items to its prefix one by one.
constexpr bool is_host = detail::is_same<tested_backend, host_backend>;
constexpr std::int64_t summed_count = is_host ? 1'000'000 : 20'000;
constexpr double tolerance = is_host ? 1e-6 : 1e-5;
constexpr float tenth = 0.1F;

struct own_float_sum {
  LANEFOLD_HOST_DEVICE float operator()(float a, float b) const { return a + b; }
};

// The largest relative error, where sum `index` should be of `first + index / width` tenths.
double worst_error(const buffer<float>& sums, std::int64_t first, std::int64_t width = 1) {
  double worst = 0;
  std::int64_t index = 0;
  for (const float sum : sums.read()) {
    const std::int64_t tenths = first + index++ / width;
    worst = std::max(worst, std::abs(sum / (double{tenth} * static_cast<double>(tenths)) - 1));
  }
  return worst;
}

template <class Op>
void expect_accurate_sums(Op op) {
  constexpr std::int64_t count = summed_count;
  const constant_iterator in(tenth);
  const auto sums = buffer<float>::unwritten(count);
  const auto sum = buffer<float>::unwritten(1);
  const buffer<std::int64_t> offsets{0, count};

  lanefold::inclusive_scan(backend(), in, sums.data(), count, op);
  EXPECT_LT(worst_error(sums, 1), tolerance);
  EXPECT_TRUE(std::ranges::is_sorted(sums.read()));
  lanefold::exclusive_scan(backend(), in, sums.data(), count, op, tenth);
  EXPECT_LT(worst_error(sums, 1), tolerance);
  lanefold::reduce(backend(), in, sum.data(), count, op);
  EXPECT_LT(worst_error(sum, count), tolerance);

  lanefold::inclusive_scan_by_key(backend(), constant_iterator(0), in, sums.data(), count, op);
  EXPECT_LT(worst_error(sums, 1), tolerance);
  lanefold::segmented_reduce(backend(), in, offset_segments(offsets.data(), 1), sum.data(), count, op);
  EXPECT_LT(worst_error(sum, count), tolerance);
  lanefold::segmented_inclusive_scan(backend(), in, range_segments(offsets.data(), offsets.data() + 1, 1),
                                     sums.data(), count, op);
  EXPECT_LT(worst_error(sums, 1), tolerance);

  const column_segments columns(count / 2, 2);
  lanefold::segmented_exclusive_scan(backend(), in, columns, sums.data(), count, op, tenth);
  EXPECT_LT(worst_error(sums, 1, 2), tolerance);
  const auto column_sums = buffer<float>::unwritten(2);
  lanefold::segmented_reduce(backend(), in, columns, column_sums.data(), count, op);
  EXPECT_LT(worst_error(column_sums, count / 2, 2), tolerance);
}

TEST_F(Accuracy, TheBuiltInSumStaysClose) { expect_accurate_sums(plus{}); }

TEST_F(Accuracy, AUsersSumStaysClose) { expect_accurate_sums(own_float_sum{}); }

}  // namespace
}  // namespace lanefold::test
