// What the host and the simulator share: standard containers, and functors that only a CPU can run.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

// A user's namespace may hold functions with any names, and argument-dependent lookup finds them.
namespace crowded {

struct amount {
  int cents;
};

struct add {
  amount operator()(amount a, amount b) const { return {a.cents + b.cents}; }
};

template <class To, class From>
To convert(const From&) = delete;
template <class To, class From>
To bit_cast(const From&) = delete;
template <class T>
T shuffle(const T&, int) = delete;
void call(add, amount, amount) = delete;

}  // namespace crowded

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

TEST_F(HostMemory, StandardPairsAreItems) {
  std::vector<std::pair<int, double>> pairs{{1, 0.5}, {2, 0.25}};
  lanefold::inclusive_scan(backend(), pairs.begin(), pairs.begin(), 2);
  EXPECT_EQ(pairs.back(), std::pair(3, 0.75));
}

TEST_F(HostMemory, AUsersFunctionsAreNotTakenForOurs) {
  std::vector<crowded::amount> amounts(1000, {1});
  lanefold::inclusive_scan(backend(), amounts.begin(), amounts.begin(), 1000, crowded::add{});
  EXPECT_EQ(amounts.back().cents, 1000);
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
