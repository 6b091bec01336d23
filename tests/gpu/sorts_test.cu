// Sorts in a CUDA graph, and of more items than 32 bits can count.
#include <algorithm>
#include <random>
#include <vector>

#include <lanefold/lanefold.hpp>
#include <lanefold/sort.hpp>

#include "gpu/support/device_array.hpp"
#include "gpu/support/graph.hpp"
#include "gpu/support/stream_test.hpp"

namespace lanefold::test {
namespace {

using Sorts = StreamTest;

TEST_F(Sorts, AGraphSortsNewKeysAtEachReplay) {
  constexpr std::int64_t count = 300'007;
  constexpr std::int64_t length = 20'011;
  device_array<std::uint32_t> in(count);
  const device_array<std::uint32_t> by_radix(count);
  const device_array<std::uint32_t> by_merging(count);
  const device_array<std::uint32_t> by_segment(count);
  const auto sort_all = [&] {
    const cuda_backend gpu(stream());
    lanefold::radix_sort(gpu, in.data(), by_radix.data(), count);
    lanefold::merge_sort(gpu, in.data(), by_merging.data(), count);
    lanefold::segmented_sort(gpu, in.data(), fixed_segments(length), by_segment.data(), count);
  };
  sort_all();
  const executable_graph graph = capture_graph(stream(), sort_all);

  std::mt19937 random;
  for (int replay = 0; replay < 3; ++replay) {
    std::vector<std::uint32_t> keys(count);
    std::ranges::generate(keys, std::ref(random));
    in.write(keys, stream());
    must(cudaGraphLaunch(graph.get(), stream()));

    for (std::int64_t first = 0; first < count; first += length)
      std::sort(keys.begin() + first, keys.begin() + std::min(first + length, count));
    EXPECT_TRUE(by_segment.holds(keys, stream()));
    std::ranges::sort(keys);
    EXPECT_TRUE(by_radix.holds(keys, stream()));
    EXPECT_TRUE(by_merging.holds(keys, stream()));
  }
}

// Each 256 consecutive indices give every byte once.
struct shuffled_byte {
  __device__ std::uint8_t operator()(std::int64_t index) const {
    return static_cast<std::uint8_t>(index * 77 + index / 256);
  }
};

struct is_misplaced {
  const std::uint8_t* sorted;
  std::int64_t copies;

  __device__ std::int64_t operator()(std::int64_t index) const {
    return sorted[index] != index / copies ? 1 : 0;
  }
};

TEST_F(Sorts, KeysLieBeyond32Bits) {
  if (free_device_bytes() < (std::size_t{10} << 30)) GTEST_SKIP() << "needs 10 GiB of device memory";
  constexpr std::int64_t copies = (1 << 24) + 100'003;
  constexpr std::int64_t count = 256 * copies;
  const cuda_backend gpu(stream());
  const counting_iterator<std::int64_t> indices(0);
  const transform_iterator keys(indices, shuffled_byte{});
  const device_array<std::uint8_t> out(count);
  const device_array<std::int64_t> misplaced(1);
  const auto count_misplaced_and_clear = [&] {
    lanefold::reduce(gpu, transform_iterator(indices, is_misplaced{out.data(), copies}), misplaced.data(),
                     count);
    must(cudaMemsetAsync(out.data(), 0, count, stream()));
    return read_item(misplaced.data(), stream());
  };

  lanefold::radix_sort(gpu, keys, out.data(), count);
  EXPECT_EQ(count_misplaced_and_clear(), 0);
  lanefold::merge_sort(gpu, keys, out.data(), count);
  EXPECT_EQ(count_misplaced_and_clear(), 0);
}

}  // namespace
}  // namespace lanefold::test
