// So many items that a warp of a segmented reduce goes through several chunks.
#include <random>
#include <vector>

#include <lanefold/lanefold.hpp>

#include "gpu/support/device_array.hpp"
#include "gpu/support/stream_test.hpp"

namespace lanefold::test {
namespace {

using ManySegments = StreamTest;

// Of every scale, from runs of empty ones to some that span many tiles. The first items lie in none.
std::vector<std::int64_t> mixed_offsets(std::int64_t count) {
  std::mt19937_64 random;
  std::vector<std::int64_t> offsets{3};
  while (offsets.back() < count) {
    const int scale_bits = static_cast<int>(random() % 20);
    for (int repeat = 0; repeat < 1 << (20 - scale_bits) / 2; ++repeat) {
      const auto length = static_cast<std::int64_t>(random() % (1U << scale_bits));
      offsets.push_back(std::min(offsets.back() + length, count));
    }
  }
  return offsets;
}

TEST_F(ManySegments, EachGetsItsInitAndItsItemsOnce) {
  constexpr std::uint64_t init = 7;
  for (const std::int64_t count : {13'000'001, 29'000'003, 60'000'007}) {
    const std::vector<std::int64_t> borders = mixed_offsets(count);
    std::vector<std::uint64_t> expected;
    for (std::size_t next = 1; next < borders.size(); ++next) {
      const std::int64_t length = borders[next] - borders[next - 1];
      expected.push_back(init + length * (borders[next - 1] + borders[next] - 1) / 2);
    }

    const device_array offsets(borders, stream());
    const device_array sums(std::vector<std::uint64_t>(expected.size(), 1), stream());
    lanefold::segmented_reduce(cuda_backend(stream()), counting_iterator<std::uint64_t>(0),
                               offset_segments(offsets.data(), std::ssize(expected)), sums.data(), count,
                               plus{}, init);
    EXPECT_TRUE(sums.holds(expected, stream())) << count << " items";
  }
}

}  // namespace
}  // namespace lanefold::test
