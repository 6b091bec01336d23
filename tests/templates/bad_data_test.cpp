// With no mode turned on, calls report bad indices, offsets and conversions as they go.
#include "support/bad_data.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include <lanefold/sort.hpp>

#include "support/counts.hpp"

namespace lanefold::test {
namespace {

class BadData : public backend_test {};

struct keep_later {
  LANEFOLD_HOST_DEVICE int operator()(int /*earlier*/, int later) const { return later; }
};

TEST_F(BadData, AGatherOrScatterIndexOutOfRange) {
  const std::int64_t count = many_tiles(sizeof(int));
  std::vector<int> given(static_cast<std::size_t>(count), 3);
  given[1500] = 4;
  const buffer indices(given);
  const buffer<int> four{10, 20, 30, 40};
  const auto many = buffer<int>::unwritten(count);
  const permutation_iterator chosen(four.data(), indices.data(), 4);
  const std::string message = "item 1500 of a permutation has the index 4, but there are 4 values";
  expect_fault([&] { lanefold::transform(backend(), chosen, many.data(), count, identity{}); }, message,
               "index is out of range");
  expect_fault([&] { lanefold::transform(backend(), many.data(), chosen, count, identity{}); }, message,
               "index is out of range");
  EXPECT_EQ(four.read().front(), 10);
}

TEST_F(BadData, OffsetsThatDecreaseOrLeaveTheItems) {
  const buffer<int> in{1, 2, 3, 4, 5, 6};
  const auto out = buffer<int>::unwritten(6);
  const buffer<int> decreasing{0, 5, 2, 6};
  const offset_segments segments(decreasing.data(), 3);
  const char* message = "segment 1 ends at 2, before it begins at 5";
  const char* cause = "ends before it begins";
  expect_fault([&] { lanefold::segmented_reduce(backend(), in.data(), segments, out.data(), 6); }, message,
               cause);
  expect_fault([&] { lanefold::segmented_inclusive_scan(backend(), in.data(), segments, out.data(), 6); },
               message, cause);
  expect_fault([&] { lanefold::segmented_sort(backend(), in.data(), segments, out.data(), 6); }, message,
               cause);

  const buffer<int> too_long{0, 2, 4, 7};
  const range_segments ranges(too_long.data(), too_long.data() + 1, 3);
  expect_fault([&] { lanefold::segmented_reduce(backend(), in.data(), ranges, out.data(), 6); },
               "segment 2 has the offset 7, but there are 6 items", "outside the items");
  (void)out.read();
}

TEST_F(BadData, OneBadOffsetAmongManyEmptySegments) {
  std::vector<int> given(100'000, 2);
  given.front() = 0;
  given[77'777] = 1;
  const buffer offsets(given);
  const buffer<int> in{1, 2};
  const offset_segments segments(offsets.data(), offsets.size() - 1);
  expect_fault([&] { lanefold::segmented_inclusive_scan(backend(), in.data(), segments, in.data(), 2); },
               "segment 77776 ends at 1", "ends before it begins");
}

TEST_F(BadData, RangesOfAScanThatOverlap) {
  const buffer in(std::vector<int>(1000, 1));
  const auto out = buffer<int>::unwritten(1000);
  const buffer<int> begins{400, 0, 130};
  const auto scan = [&](const buffer<int>& ends) {
    lanefold::segmented_inclusive_scan(backend(), in.data(), range_segments(begins.data(), ends.data(), 3),
                                       out.data(), 1000);
  };
  scan({1000, 130, 400});
  EXPECT_EQ(out.read()[399], 270);
  EXPECT_EQ(out.read()[999], 600);
  const buffer<int> one_too_far{1000, 130, 401};
  expect_fault([&] { scan(one_too_far); }, "overlaps another at item 400", "overlap");
}

TEST_F(BadData, AnEmptySegmentGivesAnIdentityOrIsReported) {
  const buffer<int> in{2, 3, 4};
  const buffer<int> offsets{0, 2, 2, 3};
  const auto out = buffer<int>::unwritten(3);
  const auto check = [&](const auto& segments) {
    lanefold::segmented_reduce(backend(), in.data(), segments, out.data(), 3, multiplies{});
    EXPECT_TRUE(holds(out, {6, 1, 4}));
    lanefold::segmented_reduce(backend(), in.data(), segments, out.data(), 3, minimum{});
    EXPECT_TRUE(holds(out, {2, std::numeric_limits<int>::max(), 4}));
    expect_fault(
        [&] { lanefold::segmented_reduce(backend(), in.data(), segments, out.data(), 3, keep_later{}); },
        "segment 1 is empty", "segment is empty");
  };
  check(offset_segments(offsets.data(), 3));
  check(range_segments(offsets.data(), offsets.data() + 1, 3));

  const auto none = future_count(offsets.data(), 3);
  expect_fault([&] { lanefold::reduce(backend(), in.data(), out.data(), none, keep_later{}); },
               "there are no items", "there are no items");

  int* const nowhere = nullptr;
  lanefold::inclusive_scan(backend(), nowhere, nowhere, 0, multiplies{}, no_init, total(out.data()));
  EXPECT_EQ(out.read().front(), 1);
  expect_fault(
      [&] {
        lanefold::inclusive_scan(backend(), nowhere, nowhere, 0, keep_later{}, no_init, total(out.data()));
      },
      "there are no items", "there are no items");
}

TEST_F(BadData, CountsAndIndicesThatDoNotFit) {
  std::vector<int> ascending(300);
  std::iota(ascending.begin(), ascending.end(), 1);
  const buffer in(ascending);
  const auto out = buffer<int>::unwritten(300);
  const auto bytes = buffer<std::uint8_t>::unwritten(300);
  const char* cause = "does not fit";
  const char* message = "the number 300 does not fit the 8-bit type";

  EXPECT_TRUE(is_refused([&] { lanefold::arg_sort(backend(), in.data(), bytes.data(), 300); },
                         "the indices of 300 items do not fit"));
  EXPECT_TRUE(bytes.is_unwritten());
  lanefold::arg_sort(backend(), in.data(), bytes.data(), 256);
  EXPECT_EQ(bytes.read()[255], 255);

  expect_fault([&] { lanefold::unique(backend(), in.data(), out.data(), bytes.data(), 300); }, message,
               cause);
  expect_fault([&] { lanefold::upper_bound(backend(), in.data(), 300, in.data() + 299, bytes.data(), 1); },
               message, cause);
  expect_fault([&] { lanefold::arg_max(backend(), in.data(), out.data(), bytes.data(), 300); },
               "the number 299 does not fit", cause);
  const buffer same(std::vector<int>(300, 7));
  expect_fault(
      [&] {
        lanefold::run_length_encode(backend(), same.data(), out.data(), bytes.data(), out.data() + 299, 300);
      },
      message, cause);
}

TEST_F(BadData, FloatsThatNoIntegerHolds) {
  const auto out = buffer<int>::unwritten(3);
  const auto store = [&](const buffer<double>& in) {
    lanefold::transform(backend(), in.data(), out.data(), 3, identity{});
  };
  store({-2147483648.9, -0.9, 2147483647.9});
  EXPECT_TRUE(holds(out, {std::numeric_limits<int>::min(), 0, std::numeric_limits<int>::max()}));

  const buffer<double> too_large{0, 2147483648.0, 0};
  const buffer<double> undefined{0, 0, std::numeric_limits<double>::quiet_NaN()};
  expect_fault([&] { store(too_large); }, "the number 2147483648 does not fit the 32-bit type",
               "does not fit");
  expect_fault([&] { store(undefined); }, "the number NaN does not fit", "does not fit");
}

}  // namespace
}  // namespace lanefold::test
