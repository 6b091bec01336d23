// Histograms with even bins and with edges.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Histogram = backend_test;
using counts_type = std::vector<std::int64_t>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Sample, class Bins>
counts_type histogram_of(const std::vector<Sample>& samples, const Bins& bins, int offset = 0) {
  const buffer in(samples, offset);
  const auto out = buffer<std::int64_t>::unwritten(bins.count);
  lanefold::histogram(backend(), in.data(), bins, out.data(), in.size());
  return out.read();
}

template <class Sample, class Level>
counts_type serial_integer_histogram(const std::vector<Sample>& samples, const even_bins<Level>& bins) {
  using wide = __int128_t;
  counts_type counts(static_cast<std::size_t>(bins.count));
  for (const Sample sample : samples) {
    if (wide{sample} < bins.lower || wide{sample} >= bins.upper) continue;
    ++counts[static_cast<std::size_t>((wide{sample} - bins.lower) * bins.count /
                                      (wide{bins.upper} - bins.lower))];
  }
  return counts;
}

TEST_F(Histogram, CountsBytesAtAnyCountAndOffset) {
  int offset = 0;
  for (const std::int64_t count : border_counts(1)) {
    const std::vector<std::int8_t> samples = random_integers<std::int8_t>(count);
    for (const even_bins<int>& bins :
         {even_bins(256, -128, 128), even_bins(7, -100, 55), even_bins(20'000, -300, 300)}) {
      ASSERT_TRUE(
          same_items(histogram_of(samples, bins, ++offset % 16), serial_integer_histogram(samples, bins)));
    }
  }
  EXPECT_EQ(histogram_of(std::vector<std::int8_t>{}, even_bins(3, 0, 3)), (counts_type{0, 0, 0}));
}

// The numbers of bins are around those at which a GPU keeps fewer copies of each, and none.
TEST_F(Histogram, BinsIntegersExactly) {
  constexpr auto lowest = std::numeric_limits<std::int64_t>::min();
  constexpr auto highest = std::numeric_limits<std::int64_t>::max();
  for (const std::int64_t bin_count : {1, 3, 256, 257, 4096, 12'288, 12'289}) {
    SCOPED_TRACE(bin_count);
    std::vector<std::int64_t> samples = random_integers<std::int64_t>(3001);
    const __int128_t span = __int128_t{highest} - lowest;
    for (std::int64_t bin = 1; bin < bin_count; bin += bin_count / 50 + 1) {
      const auto edge = static_cast<std::int64_t>(lowest + span * bin / bin_count);
      samples.insert(samples.end(), {edge - 1, edge, edge + 1});
    }
    samples.insert(samples.end(), {lowest, highest - 1, highest});
    const even_bins bins(bin_count, lowest, highest);
    ASSERT_TRUE(same_items(histogram_of(samples, bins, 1), serial_integer_histogram(samples, bins)));
  }
}

TEST_F(Histogram, ComparesSignedWithUnsignedByValue) {
  const std::vector<std::uint64_t> samples{0, 1, 9, 10, ~std::uint64_t{0}, ~std::uint64_t{0} - 5};
  EXPECT_EQ(histogram_of(samples, even_bins(2, -10, 10)), (counts_type{0, 3}));
  EXPECT_EQ(histogram_of(samples, even_bins(2, -10, 10, upper_edge::included)), (counts_type{0, 4}));
}

TEST_F(Histogram, ASignedAndAnUnsignedEndKeepTheirValues) {
  constexpr auto highest = std::numeric_limits<std::uint64_t>::max();
  const std::vector<std::int64_t> samples{-6, -5, -1, 0, 4, 5};
  EXPECT_EQ(histogram_of(samples, even_bins(2, -5, std::uint64_t{5})), (counts_type{2, 2}));
  EXPECT_EQ(histogram_of(samples, even_bins(2, 0, highest)), (counts_type{3, 0}));
  EXPECT_EQ(histogram_of(samples, even_bins(2, -5, highest - 5)), (counts_type{5, 0}));
  EXPECT_TRUE(is_refused([&] { histogram_of(samples, even_bins(2, -5, highest - 4)); }, "narrower than 2^64",
                         error_code::unsupported));
  EXPECT_TRUE(is_refused([] { detail::check_even_range(5U, -1); }, "out of order"));
}

TEST_F(Histogram, EachRealEdgeBeginsItsBin) {
  for (const int bin_count : {1, 20, 49, 1000}) {
    const double width = (1.0 - -1.0) / bin_count;
    std::vector<double> samples{
        not_a_number, infinity, -infinity, 1.0, std::nextafter(-1.0, -2.0), std::nextafter(1.0, 0.0)};
    for (int bin = 0; bin < bin_count; ++bin) {
      const volatile double distance = bin * width;
      const double edge = -1.0 + distance;
      samples.push_back(edge);
      if (bin > 0) samples.push_back(std::nextafter(edge, -2.0));
    }
    counts_type expected(static_cast<std::size_t>(bin_count), 2);
    EXPECT_EQ(histogram_of(samples, even_bins(bin_count, -1, 1.0)), expected);
    ++expected.back();
    EXPECT_EQ(histogram_of(samples, even_bins(bin_count, -1, 1.0, upper_edge::included)), expected);
  }
}

// Each edge, and the sample just below it, so that every bin gets two.
template <class Sample, class Bits>
void expect_rounded_edges(int bin_count, double lower, double upper) {
  SCOPED_TRACE(testing::Message() << bin_count << " bins from " << lower << " to " << upper);
  std::vector<Sample> samples{Sample(not_a_number), Sample(infinity)};
  for (int bin = 0; bin <= bin_count; ++bin) {
    const volatile double distance = bin * ((upper - lower) / bin_count);
    const auto edge = static_cast<Sample>(bin == bin_count ? upper : lower + distance);
    const Sample nonzero = edge == 0 ? Sample(-0.0F) : edge;
    samples.push_back(edge);
    samples.push_back(
        std::bit_cast<Sample>(static_cast<Bits>(std::bit_cast<Bits>(nonzero) + (edge > 0 ? -1 : 1))));
  }
  counts_type expected(static_cast<std::size_t>(bin_count), 2);
  EXPECT_EQ(histogram_of(samples, even_bins(bin_count, lower, upper)), expected);
  ++expected.back();
  EXPECT_EQ(histogram_of(samples, even_bins(bin_count, lower, upper, upper_edge::included)), expected);
}

TEST_F(Histogram, EdgesAreRoundedOnceToTheSamplesType) {
  const std::vector tenths{0.0F, 0.1F, 0.2F, 0.3F, 0.4F, 0.5F, 0.6F, 0.7F, 0.8F, 0.9F};
  EXPECT_EQ(histogram_of(tenths, even_bins(10, 0.0F, 1.0F)), counts_type(10, 1));
  EXPECT_EQ(histogram_of(tenths, even_bins(10, 0, 1)), counts_type(10, 1));
  for (const int bin_count : {1, 7, 1000, 20'001}) {
    expect_rounded_edges<float, std::uint32_t>(bin_count, -0.3, 0.9);
    expect_rounded_edges<float, std::uint32_t>(bin_count, 1000.1, 1007.7);
    expect_rounded_edges<float, std::uint32_t>(bin_count, -3e38, 3e38);
    expect_rounded_edges<float, std::uint32_t>(bin_count, 1e-40, 7e-39);
    expect_rounded_edges<double, std::uint64_t>(bin_count, 1e9 + 0.1, 1e9 + 0.7);
  }
  expect_rounded_edges<float16, std::uint16_t>(100, -0.3, 0.9);
  expect_rounded_edges<bfloat16, std::uint16_t>(30, -0.3, 0.9);
}

TEST_F(Histogram, BinsTooFineForTheSamplesTypeKeepTheirEdges) {
  counts_type expected(1024);
  expected[800] = 1;
  EXPECT_EQ(histogram_of(std::vector{bfloat16(200)}, even_bins(1024, 0, 256)), expected);
  const std::vector samples{1.0F, static_cast<float>(infinity)};
  EXPECT_EQ(histogram_of(samples, even_bins(2, 0.0, 1e300, upper_edge::included)), (counts_type{1, 0}));
}

TEST_F(Histogram, TakesEdgesAndAnyOutput) {
  const std::vector<double> levels{-infinity, -3.5, 0, 0, 0.25, 40};
  const buffer edges(levels);
  const auto samples = tabulate(many_tiles(sizeof(float)), [](std::int64_t index) {
    return index % 101 == 0 ? static_cast<float>(not_a_number)
                            : static_cast<float>(scramble(index) % 400) / 4 - 50;
  });
  const buffer in(samples, 1);
  for (const std::int64_t used : {in.size(), std::int64_t{0}, std::int64_t{1000}}) {
    std::vector<float> expected(5);
    for (std::size_t bin = 0; bin < 5; ++bin) {
      const auto is_inside = [&](float sample) { return levels[bin] <= sample && sample < levels[bin + 1]; };
      expected[bin] = static_cast<float>(std::count_if(samples.begin(), samples.begin() + used, is_inside));
    }
    const buffer<std::int64_t> count{used};
    const auto out = buffer<float>::unwritten(5);
    lanefold::histogram(backend(), in.data(), bin_edges(edges.data(), 5), reverse_iterator(out.end()),
                        future_count(count.data(), in.size()));
    EXPECT_TRUE(holds(out, reversed(expected)));
  }
}

// On a GPU this fails the stream.
#if !defined(__CUDACC__)
TEST_F(Histogram, ACountThatDoesNotFitIsReported) {
  const auto out = buffer<std::uint8_t>::unwritten(2);
  const auto count_ones = [&](int count) {
    lanefold::histogram(backend(), constant_iterator(1), even_bins(2, 0, 2), out.data(), count);
  };
  count_ones(255);
  EXPECT_TRUE(holds(out, {0, 255}));
  EXPECT_TRUE(is_refused([&] { count_ones(300); }, "300 does not fit"));
}
#endif

TEST_F(Histogram, BadBinsAreRefused) {
  const buffer<double> in{1, 2};
  const auto out = buffer<std::int64_t>::unwritten(2);
  const auto refuses = [&](const even_bins<double>& bins, const char* cause) {
    return is_refused([&] { lanefold::histogram(backend(), in.data(), bins, out.data(), 2); }, cause);
  };
  EXPECT_TRUE(refuses({0, 0, 1}, "at least one bin"));
  EXPECT_TRUE(refuses({2, 1, 1}, "out of order"));
  EXPECT_TRUE(refuses({2, 2, 1}, "out of order"));
  EXPECT_TRUE(refuses({2, not_a_number, 1}, "out of order"));
  EXPECT_TRUE(refuses({2, 0, infinity}, "finite"));
  EXPECT_TRUE(refuses({2, -1.7e308, 1.7e308}, "finite"));
  EXPECT_TRUE(out.is_unwritten());
}

}  // namespace
}  // namespace lanefold::test
