// The smallest or largest item, and its index.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Extremum = backend_test;

TEST_F(Extremum, TheFirstIndexWinsATie) {
  int offset = 0;
  for (const std::int64_t count : border_counts(sizeof(std::int16_t))) {
    const auto items = tabulate(
        count, [=](std::int64_t index) { return static_cast<std::int16_t>(scramble(count + index) % 200); });
    const buffer in(items, ++offset % 8);
    const auto values = buffer<std::int16_t>::unwritten(2);
    const auto indices = buffer<std::int64_t>::unwritten(2);
    lanefold::arg_min(backend(), in.data(), values.data(), indices.data(), count);
    lanefold::arg_max(backend(), in.data(), values.data() + 1, indices.data() + 1, count);
    const auto smallest = std::ranges::min_element(items);
    const auto largest = std::ranges::max_element(items);
    ASSERT_TRUE(holds(values, {*smallest, *largest}));
    ASSERT_TRUE(holds(indices, {smallest - items.begin(), largest - items.begin()}));
  }
}

TEST_F(Extremum, TheFirstNanBeatsEveryNumber) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const auto indices_in = [](const std::vector<float>& items) {
    const buffer in(items, 1);
    const auto indices = buffer<int>::unwritten(2);
    lanefold::arg_min(backend(), in.data(), discard_iterator{}, indices.data(), in.size());
    lanefold::arg_max(backend(), in.data(), discard_iterator{}, indices.data() + 1, in.size());
    return indices.read();
  };
  EXPECT_EQ(indices_in({4, 1, 1}), (std::vector{1, 0}));
  EXPECT_EQ(indices_in({infinity, infinity}), (std::vector{0, 0}));
  EXPECT_EQ(indices_in({0.0F, -0.0F}), (std::vector{0, 0}));

  std::vector<float> items(static_cast<std::size_t>(many_tiles(sizeof(float))), infinity);
  items[3] = -infinity;
  items[700] = items[701] = items.back() = std::nanf("");
  EXPECT_EQ(indices_in(items), (std::vector{700, 700}));
  EXPECT_TRUE(is_refused([&] { indices_in({}); }, "of no items"));
}

}  // namespace
}  // namespace lanefold::test
