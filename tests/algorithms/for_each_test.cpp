// A for_each visits each item once.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using ForEach = backend_test;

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
