// Each item against the one before it.
#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using AdjacentDifference = backend_test;

TEST_F(AdjacentDifference, IsThatOfTheStandardLibrary) {
  int offset = 0;
  for (const std::int64_t count : border_counts(sizeof(std::int16_t))) {
    const std::vector items = random_integers<std::int16_t>(count);
    std::vector<int> expected(items.size());
    std::adjacent_difference(items.begin(), items.end(), expected.begin());
    const buffer in(items, ++offset % 8);
    const auto out = buffer<int>::unwritten(count);
    lanefold::adjacent_difference(backend(), in.data(), out.data(), count);
    ASSERT_TRUE(holds(out, expected));
  }
}

TEST_F(AdjacentDifference, CopiesTheFirstItemWhateverTheOpGives) {
  const buffer<float> in{2.5F, 2.5F, 1, 7};
  const auto out = buffer<float>::unwritten(4);
  lanefold::adjacent_difference(backend(), in.data(), out.data(), 4, greater{});
  EXPECT_TRUE(holds(out, {2.5F, 0, 0, 1}));
}

TEST_F(AdjacentDifference, TakesIteratorsAndAFutureCount) {
  const buffer<int> in{1, 4, 9, 16};
  const buffer<int> count{3};
  const buffer<int> first{0, 0, 0, 0}, second{0, 0, 0, 0};
  lanefold::adjacent_difference(backend(), zip_iterator(reverse_iterator(in.end()), counting_iterator(5)),
                                zip_iterator(first.data(), second.data()), future_count(count.data(), 4));
  EXPECT_TRUE(holds(first, {16, -7, -5, 0}));
  EXPECT_TRUE(holds(second, {5, 1, 1, 0}));
}

TEST_F(AdjacentDifference, RefusesToOverwriteItsInput) {
  const buffer<int> items{1, 4, 9};
  EXPECT_TRUE(is_refused([&] { lanefold::adjacent_difference(backend(), items.data(), items.data(), 3); },
                         "overlaps"));
  EXPECT_TRUE(holds(items, {1, 4, 9}));
}

}  // namespace
}  // namespace lanefold::test
