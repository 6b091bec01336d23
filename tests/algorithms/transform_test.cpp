// A transform maps each item, whatever the count and the alignment.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Transform = backend_test;

TEST_F(Transform, MayWriteOverOneOfItsInputs) {
  for (const std::int64_t count : border_counts(sizeof(int))) {
    const buffer sums(std::vector(count, 1), 3);
    const buffer twos(std::vector(count, 2));
    lanefold::transform(backend(), twos.data(), sums.data(), sums.data(), count, plus{});
    EXPECT_TRUE(holds(sums, std::vector(count, 3)));
  }
}

TEST_F(Transform, TakesOneArgumentFromEachInputInOrder) {
  for (const std::int64_t count : border_counts(sizeof(std::uint8_t))) {
    const std::vector bytes = random_integers<std::uint8_t>(count);
    const buffer in(bytes, 1);
    const auto out = buffer<int>::unwritten(count);
    lanefold::transform(backend(), in.data(), counting_iterator(0), out.data(), count, minus{});
    const auto expected = [&](std::int64_t index) {
      return bytes[static_cast<std::size_t>(index)] - static_cast<int>(index);
    };
    ASSERT_TRUE(holds(out, tabulate(count, expected)));
  }
}

}  // namespace
}  // namespace lanefold::test
