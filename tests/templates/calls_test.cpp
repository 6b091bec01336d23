// How a call's arguments are understood, apart from any back end's kernels.
#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "support/checks.hpp"

namespace lanefold::test {
namespace {

struct weekday {
  int index;
};

}  // namespace
}  // namespace lanefold::test

template <>
struct std::plus<lanefold::test::weekday> {
  using day = lanefold::test::weekday;
  day operator()(day a, day b) const { return {(a.index + b.index) % 7}; }
};

namespace lanefold::test {
namespace {

std::uint64_t add_wide(std::uint64_t a, std::uint64_t b) { return a + b; }

#if defined(__cpp_aggregate_paren_init)
struct with_array {
  int parts[2];
};

static_assert(detail::field_count<with_array> == 0);
#endif

// The byte by which the CUDA back end asks whether it can reach each of an input's buffers.
template <class Iterator>
std::vector<const void*> probed_bytes(const Iterator& iterator) {
  std::vector<const void*> bytes;
  const detail::operand input{iterator, 1, detail::operand_role::input};
  input.for_each_use(1, [&](const detail::buffer_use& use) { bytes.push_back(use.used_byte()); });
  return bytes;
}

TEST(Calls, AProgramsOwnStandardFunctionObjectIsCalled) {
  const std::vector<weekday> days(3, {5});
  weekday sum{};
  lanefold::reduce(host_backend{}, days.begin(), &sum, 3, std::plus<weekday>{});
  EXPECT_EQ(sum.index, 1);
}

TEST(Calls, FunctionsAndLambdasDeclareTheAccumulator) {
  const std::vector<std::uint8_t> ones(300, 1);
  std::uint64_t sums[2] = {};
  lanefold::reduce(host_backend{}, ones.begin(), sums, 300, add_wide);
  lanefold::reduce(host_backend{}, ones.begin(), sums + 1, 300, [](int a, int b) noexcept { return a + b; });
  EXPECT_EQ(sums[0], 300U);
  EXPECT_EQ(sums[1], 300U);
}

TEST(Calls, ArithmeticOnUnlikeTuplesNarrowsNeither) {
  EXPECT_EQ(plus{}(tuple(1, 0.25F), tuple(0.5F, 2)), tuple(1.5F, 2.25F));
}

TEST(Calls, OverlapShowsThroughAVectorsIterators) {
  std::vector items{1, 2, 3, 4};
  const auto reverse_in_place = [&] {
    lanefold::transform(host_backend{}, reverse_iterator(items.end()), items.begin(), 4, identity{});
  };
  EXPECT_TRUE(is_refused(reverse_in_place, "overlaps the input"));
  EXPECT_TRUE(is_refused([&] { lanefold::inclusive_scan(host_backend{}, items.rbegin(), items.begin(), 4); },
                         "overlaps the input"));
  lanefold::inclusive_scan(host_backend{}, items.rbegin(), items.rbegin(), 4);
  EXPECT_EQ(items, (std::vector{10, 9, 7, 4}));
}

TEST(Calls, ABuffersProbedByteLiesInsideIt) {
  const char items[4] = {};
  const auto gather = [](auto values) { return permutation_iterator(values, counting_iterator(0)) + 2; };
  using bytes = std::vector<const void*>;
  EXPECT_EQ(probed_bytes(reverse_iterator(items + 4)), bytes{items + 3});
  EXPECT_EQ(probed_bytes(reverse_iterator(strided_iterator(items, 2) + 2)), bytes{items + 2});
  EXPECT_EQ(probed_bytes(reverse_iterator(gather(&items[0]))), bytes{items});
  EXPECT_EQ(probed_bytes(reverse_iterator(gather(reverse_iterator(items + 4)))), bytes{items + 3});
}

TEST(Calls, ScratchIsUnderOnePercentOfAnyItems) {
  constexpr std::int64_t bytes_read = std::int64_t{1} << 36;
  for (int bytes = 1; bytes <= detail::max_item_bytes; ++bytes) {
    const detail::item_facts items{bytes, detail::reduce_packet_length(bytes, 1, false), bytes};
    EXPECT_LT(detail::scan_scratch_bound(bytes_read / bytes, items, detail::hopper_tuning), bytes_read / 100)
        << bytes;
    EXPECT_LT(detail::reduce_scratch_bound(bytes_read / bytes, items, detail::hopper_tuning),
              bytes_read / 100)
        << bytes;
  }
}

}  // namespace
}  // namespace lanefold::test
