// What the host and the simulator share: standard containers, and functors that throw.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <stdexcept>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using HostMemory = backend_test;

TEST_F(HostMemory, StandardIteratorsAreAccepted) {
  const std::vector maps = random_maps(many_tiles(sizeof(affine)));
  const std::vector prefixes = serial_scan(maps, compose{});
  const std::deque in(maps.begin(), maps.end());
  std::vector<affine> out(maps.size());
  lanefold::inclusive_scan(backend(), in.begin(), out.rbegin(), std::ssize(in), compose{});
  EXPECT_TRUE(same_items(out, reversed(prefixes)));

  std::array<int, 3> few{1, 2, 3};
  lanefold::inclusive_scan(backend(), few.cbegin(), std::span(few).begin(), 3);
  EXPECT_EQ(few, (std::array{1, 3, 6}));
}

TEST_F(HostMemory, AFunctorsExceptionReachesTheCaller) {
  const std::int64_t count = many_tiles(sizeof(std::int64_t));
  const auto sum_up_to = [count](std::int64_t forbidden) {
    const auto checked = [forbidden](std::int64_t index) {
      if (index == forbidden) throw std::out_of_range("from a functor");
      return index;
    };
    std::int64_t sum = 0;
    lanefold::inclusive_scan(backend(), transform_iterator(counting_iterator(0L), checked),
                             discard_iterator(), count, plus{}, no_init, total(&sum));
    return sum;
  };
  for (const std::int64_t forbidden : {std::int64_t{0}, count / 2, count - 1}) {
    EXPECT_THROW(sum_up_to(forbidden), std::out_of_range);
  }
  EXPECT_EQ(sum_up_to(count), count * (count - 1) / 2);
}

}  // namespace
}  // namespace lanefold::test
