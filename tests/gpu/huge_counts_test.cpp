// Indices and byte offsets that do not fit 32 bits.
#include <vector>

#include "gpu/support/grouping_test.hpp"

namespace lanefold::test {
namespace {

constexpr std::int64_t two_to_the_32 = std::int64_t{1} << 32;

// Whole tiles beyond the border too, not just the ragged last one.
constexpr std::int64_t well_past_32_bits = two_to_the_32 + 1'000'003;

// Modulo 2^64, as the device's sums are.
std::uint64_t sum_of_numbers_below(std::uint64_t end) {
  return end % 2 == 0 ? end / 2 * (end - 1) : (end - 1) / 2 * end;
}

class HugeCounts : public GroupingTest {
 protected:
  void SetUp() override {
    GroupingTest::SetUp();
    if (!IsSkipped() && free_device_bytes() < (std::size_t{5} << 30))
      GTEST_SKIP() << "needs 5 GiB of device memory";
  }
};

TEST_P(HugeCounts, ScanOfOnesCountsPast32Bits) {
  const auto digests = allocate_on_device<std::uint8_t>(well_past_32_bits);
  const auto total = allocate_on_device<std::int64_t>(1);
  for (const std::int64_t count : {two_to_the_32 + 1, well_past_32_bits}) {
    checker results;
    must(cudaMemsetAsync(digests.get(), 0, count, stream()));
    jobs().count_up(digests.get(), total.get(), count, {stream()});
    results.expect(digests.get(), count, pattern{numbers::count_digests, 0}, stream());
    EXPECT_TRUE(results.all_matched(stream()));
    EXPECT_EQ(read_item(total.get(), stream()), count);
  }
}

TEST_P(HugeCounts, ScanReadsAndWritesPast32Bits) {
  const auto bytes = allocate_on_device<std::uint8_t>(well_past_32_bits);
  checker results;
  fill(bytes.get(), well_past_32_bits, pattern{numbers::steps, 1}, stream());
  jobs().running_sum_in_place(bytes.get(), well_past_32_bits, {stream()});
  results.expect(bytes.get(), well_past_32_bits, pattern{numbers::heights, 1}, stream());
  EXPECT_TRUE(results.all_matched(stream()));
}

TEST_P(HugeCounts, ReversedTransformVisitsEachItemOnce) {
  const auto bytes = allocate_on_device<std::uint8_t>(well_past_32_bits);
  checker results;
  fill(bytes.get(), well_past_32_bits, pattern{numbers::steps, 2}, stream());
  jobs().add_one_backwards(bytes.get(), well_past_32_bits, {stream()});
  results.expect(bytes.get(), well_past_32_bits, pattern{numbers::steps_plus_one, 2}, stream());
  EXPECT_TRUE(results.all_matched(stream()));
}

TEST_P(HugeCounts, ReduceVisitsEachIndexOnce) {
  const auto sum = allocate_on_device<std::uint64_t>(1);
  jobs().sum_indices(sum.get(), well_past_32_bits, {stream()});
  EXPECT_EQ(read_item(sum.get(), stream()), sum_of_numbers_below(well_past_32_bits));
}

TEST_P(HugeCounts, ByteOffsetsPass32BitsBeforeIndicesDo) {
  constexpr std::int64_t count = (std::int64_t{1} << 30) + 4096;
  const auto words = allocate_on_device<std::uint32_t>(count);
  const auto sum = allocate_on_device<std::uint32_t>(1);
  checker results;

  fill(words.get(), count, pattern{numbers::steps, 3}, stream());
  jobs().add_one(words.get(), words.get(), count, {stream()});
  results.expect(words.get(), count, pattern{numbers::steps_plus_one, 3}, stream());
  ASSERT_TRUE(results.all_matched(stream())) << "transform";

  fill(words.get(), count, pattern{numbers::steps, 4}, stream());
  jobs().sum(words.get(), sum.get(), count, {stream()});
  results.expect(sum.get(), 1, pattern{numbers::heights, 4, count - 1}, stream());
  ASSERT_TRUE(results.all_matched(stream())) << "reduce";

  jobs().running_sum(words.get(), words.get(), count, {stream()});
  results.expect(words.get(), count, pattern{numbers::heights, 4}, stream());
  ASSERT_TRUE(results.all_matched(stream())) << "scan";
}

TEST_P(HugeCounts, SegmentsAreLongerThanAndLieBeyond32Bits) {
  constexpr std::int64_t beyond = two_to_the_32 + 100;
  const std::vector<std::int64_t> borders = {0, 5, beyond, beyond, beyond + 3, well_past_32_bits};
  std::vector<std::uint64_t> expected(borders.size() - 1);
  for (std::size_t segment = 0; segment < expected.size(); ++segment) {
    expected[segment] = sum_of_numbers_below(borders[segment + 1]) - sum_of_numbers_below(borders[segment]);
  }

  const device_array offsets(borders, stream());
  const device_array sums(std::vector<std::uint64_t>(expected.size(), 1), stream());
  groupings().sum_indices_by_offsets(well_past_32_bits, offsets.items(), sums.data(), {stream()});
  EXPECT_TRUE(sums.holds(expected, stream()));
}

TEST_P(HugeCounts, SelectKeepsMoreThan32BitsCanCount) {
  constexpr std::int64_t kept = well_past_32_bits - 1;
  const auto digests = allocate_on_device<std::uint8_t>(well_past_32_bits);
  const device_array kept_count(std::vector<std::int64_t>{-1}, stream());
  checker results;
  must(cudaMemsetAsync(digests.get(), 0, kept, stream()));
  groupings().select_positive_indices(well_past_32_bits, digests.get(), kept_count.data(), {stream()});
  results.expect(digests.get(), kept, pattern{numbers::count_digests, 0}, stream());
  EXPECT_TRUE(results.all_matched(stream()));
  EXPECT_TRUE(kept_count.holds({kept}, stream()));
}

TEST_P(HugeCounts, OneBinCountsPast32Bits) {
  constexpr std::int64_t bin_width = two_to_the_32 + 7;
  const device_array bins(std::vector<std::int64_t>(3, -1), stream());
  groupings().histogram_of_indices(well_past_32_bits, bin_width, bins.items(), {stream()});
  EXPECT_TRUE(bins.holds({bin_width, well_past_32_bits - bin_width, 0}, stream()));
}

INSTANTIATE_TEST_SUITE_P(, HugeCounts, both_routes(), route_name);

}  // namespace
}  // namespace lanefold::test
