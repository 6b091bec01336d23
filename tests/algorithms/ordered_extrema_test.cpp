// Extrema under an ordering, in segments, and at both ends at once.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "support/checks.hpp"

namespace lanefold::test {
namespace {

struct by_last_digit {
  LANEFOLD_HOST_DEVICE bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

using OrderedExtrema = backend_test;

TEST_F(OrderedExtrema, TheFirstOfEquivalentItemsWins) {
  const buffer<int> in{15, 29, 31, 9, 11};
  EXPECT_EQ(lanefold::arg_max(backend(), in.data(), returned<int>, returned<int>, 5, by_last_digit{}),
            tuple(29, 1));
  EXPECT_EQ(lanefold::min_max(backend(), in.data(), returned<int>, returned<int>, 5, by_last_digit{}),
            tuple(31, 29));
}

TEST_F(OrderedExtrema, MinMaxCarriesNanToBothEnds) {
  const buffer<float> in{2, -1, 7, NAN, 3};
  const auto ends = [&](int count) {
    return lanefold::min_max(backend(), in.data(), returned<float>, returned<float>, count);
  };
  EXPECT_EQ(ends(3), tuple(-1.0F, 7.0F));
  const auto [smallest, largest] = ends(5);
  EXPECT_TRUE(std::isnan(smallest) && std::isnan(largest));
  EXPECT_TRUE(is_refused([&] { ends(0); }, "of no items"));
}

TEST_F(OrderedExtrema, IndicesCountFromTheSegmentsBegin) {
  const buffer<int> in{0, 5, 3, 3, 8, 9, 1};
  const buffer<int> offsets{1, 4, 5, 7};
  const auto out = buffer<int>::unwritten(3);
  const auto indices = buffer<std::int8_t>::unwritten(3);
  lanefold::segmented_arg_max(backend(), in.data(), offset_segments(offsets.data(), 3), out.data(),
                              indices.data(), 7, greater{});
  EXPECT_TRUE(holds(out, {3, 8, 1}));
  EXPECT_TRUE(holds(indices, {1, 0, 1}));
}

// Each kind of segments has a kernel that is slow to compile, and that other tests cover.
TEST(PlaceInSegment, OfEveryOtherKind) {
  const auto place = []<class Segments>(Segments segments, int index, int result) {
    return detail::place_in_segment<detail::on_host, Segments>{segments}(index, result);
  };
  const int borders[] = {4, 1, 9};
  EXPECT_EQ(place(fixed_segments(5), 13, 2), 3);
  EXPECT_EQ(place(column_segments(4, 3), 19, 4), 2);
  EXPECT_EQ(place(range_segments(borders, borders + 1, 2), 6, 1), 5);
  EXPECT_EQ(place(row_segments(borders + 1, 1, 3), 14, 2), 3);
}

}  // namespace
}  // namespace lanefold::test
