// Binary searches, extrema and for_each.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Search = backend_test;
using Extremum = backend_test;
using ForEach = backend_test;

TEST_F(Search, BoundsAreThoseOfTheStandardLibrary) {
  const auto queries = tabulate(700, [](std::int64_t index) { return static_cast<double>(index) / 2 - 20; });
  const buffer in(queries);
  for (const std::int64_t sorted_count : {0, 1, 2, 255, 1000}) {
    std::vector<std::uint8_t> items = random_integers<std::uint8_t>(sorted_count);
    std::ranges::sort(items);
    const buffer sorted(items);
    const auto lower = buffer<int>::unwritten(in.size());
    const auto upper = buffer<std::int64_t>::unwritten(in.size());
    lanefold::lower_bound(backend(), sorted.data(), sorted_count, in.data(), lower.data(), in.size());
    lanefold::upper_bound(backend(), reverse_iterator(sorted.end()), sorted_count, in.data(), upper.data(),
                          in.size(), std::greater<>{});

    const auto below = [&](std::int64_t index) {
      return std::lower_bound(items.begin(), items.end(), queries[static_cast<std::size_t>(index)]) -
             items.begin();
    };
    EXPECT_TRUE(holds(
        lower, tabulate(in.size(), [&](std::int64_t index) { return static_cast<int>(below(index)); })));
    EXPECT_TRUE(
        holds(upper, tabulate(in.size(), [&](std::int64_t index) { return sorted_count - below(index); })));
  }
}

TEST_F(Search, NotANumberIsWhereTheSortsPutIt) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const buffer<float> sorted{-0.0F, 1, 2, nan, nan, nan};
  const buffer<double> in{0, 1, 2, std::numeric_limits<double>::infinity(), nan};
  const auto out = buffer<int>::unwritten(5);
  lanefold::upper_bound(backend(), sorted.data(), 6, in.data(), out.data(), 5);
  EXPECT_TRUE(holds(out, {1, 2, 3, 3, 6}));
  lanefold::lower_bound(backend(), sorted.data(), 6, in.data(), out.data(), 5, std::less<float>{});
  EXPECT_TRUE(holds(out, {0, 1, 2, 3, 3}));
  lanefold::lower_bound(backend(), reverse_iterator(sorted.end()), 6, in.data(), out.data(), 5, greater{});
  EXPECT_TRUE(holds(out, {5, 4, 3, 3, 0}));
  lanefold::upper_bound(backend(), zip_iterator(sorted.data(), counting_iterator(0)), 6,
                        zip_iterator(sorted.data() + 1, constant_iterator(3)), out.data(), 5);
  EXPECT_TRUE(holds(out, {2, 3, 4, 4, 4}));
}

TEST_F(Search, ComparesNumbersOfTwoTypesByValue) {
  const buffer<int> sorted{-2, -1, 1 << 24, (1 << 24) + 1};
  const auto out = buffer<int>::unwritten(1);
  lanefold::lower_bound(backend(), sorted.data(), 4, constant_iterator(0U), out.data(), 1);
  EXPECT_TRUE(holds(out, {2}));
  lanefold::upper_bound(backend(), sorted.data(), 4, constant_iterator(0x1p24F), out.data(), 1);
  EXPECT_TRUE(holds(out, {3}));
}

TEST_F(Search, ReachesBeyondThirtyTwoBits) {
  constexpr std::int64_t far = std::int64_t{5} << 40;
  const buffer<std::int64_t> places{-1, far, 2 * far};
  lanefold::lower_bound(backend(), counting_iterator<std::int64_t>(0), far + 9, places.data(), places.data(),
                        3);
  EXPECT_TRUE(holds(places, {0, far, far + 9}));
  EXPECT_TRUE(is_refused(
      [&] {
        lanefold::lower_bound(backend(), counting_iterator<std::int64_t>(0), -1, places.data(), places.data(),
                              3);
      },
      "sorted items is negative"));
}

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

struct add_second_to_first {
  template <class Pair>
  LANEFOLD_HOST_DEVICE void operator()(Pair pair) const {
    get<0>(pair) += get<1>(pair);
  }
};

struct doubles {
  LANEFOLD_HOST_DEVICE void operator()(int& item) const { item *= 2; }
};

TEST_F(ForEach, VisitsEachItemOnceAndMayChangeIt) {
  for (const std::int64_t count : border_counts(sizeof(int))) {
    const buffer items(std::vector<int>(static_cast<std::size_t>(count), 1), 1);
    lanefold::for_each(backend(), zip_iterator(items.data(), counting_iterator(0)), count,
                       add_second_to_first{});
    lanefold::for_each(backend(), items.data(), count, doubles{});
    ASSERT_TRUE(
        holds(items, tabulate(count, [](std::int64_t index) { return 2 * (static_cast<int>(index) + 1); })));
  }
}

struct count_by_value {
  int* visits;
  LANEFOLD_HOST_DEVICE void operator()(std::uint16_t item) const noexcept { ++visits[item]; }
};

struct count_by_address {
  const std::uint16_t* first;
  int* visits;
  LANEFOLD_HOST_DEVICE void operator()(const std::uint16_t& item) const { ++visits[&item - first]; }
};

struct doubles_unless_const {
  LANEFOLD_HOST_DEVICE void operator()(int /*item*/) const {}
  LANEFOLD_HOST_DEVICE void operator()(int& item) { item *= 2; }
};

// nvcc allows a device lambda only in a function that can be named, which a test's body is not.
void count_with_lambda(const std::uint16_t* items, std::int64_t count, int* visits) {
#if defined(__CUDACC__)
  lanefold::for_each(backend(), items, count, [visits] __device__(std::uint16_t item) { ++visits[item]; });
#else
  lanefold::for_each(backend(), items, count, [visits](std::uint16_t item) { ++visits[item]; });
#endif
}

static_assert(detail::takes_by_value<count_by_value, std::uint16_t>);
static_assert(!detail::takes_by_value<count_by_address, std::uint16_t>);
static_assert(!detail::takes_by_value<doubles_unless_const, int>);

TEST_F(ForEach, GivesCopiesOnlyToAFunctionThatCannotTell) {
  for (const std::int64_t count : {0, 1, 7, 8, 9, 255, 2048, 2055, 20'001}) {
    const auto indices =
        tabulate(count, [](std::int64_t index) { return static_cast<std::uint16_t>(index); });
    for (const int misalignment : {0, 1, 7}) {
      const buffer items(indices, misalignment);
      const buffer visits(std::vector<int>(indices.size(), 0));
      lanefold::for_each(backend(), items.data(), count, count_by_value{visits.data()});
      lanefold::for_each(backend(), items.data(), count, count_by_address{items.data(), visits.data()});
      count_with_lambda(items.data(), count, visits.data());
      lanefold::for_each(backend(), visits.data(), count, doubles_unless_const{});
      ASSERT_TRUE(holds(visits, std::vector<int>(indices.size(), 6))) << count << " from " << misalignment;
    }
  }
}

}  // namespace
}  // namespace lanefold::test
