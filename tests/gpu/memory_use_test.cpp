// What calls leave behind, and what they do when the card is full. These tests need the card to themselves.
#include <malloc.h>

#include <vector>

#include "gpu/support/refusal.hpp"
#include "gpu/support/route_test.hpp"

namespace lanefold::test {
namespace {

using MemoryUse = RouteTest;

struct memory_in_use {
  std::int64_t host;
  std::int64_t device;  // Less a constant.
};

memory_in_use measure_memory() {
  must(cudaDeviceSynchronize());
  const struct mallinfo2 heap = mallinfo2();
  return {.host = static_cast<std::int64_t>(heap.uordblks + heap.hblkhd),
          .device = -static_cast<std::int64_t>(free_device_bytes())};
}

// Takes all device memory that can be had, down to the last 64 KiB.
std::vector<device_memory<std::byte>> exhaust_device_memory() {
  std::vector<device_memory<std::byte>> taken;
  for (std::size_t bytes = std::size_t{1} << 36; bytes >= 64 << 10; bytes /= 2) {
    void* memory = nullptr;
    while (cudaMalloc(&memory, bytes) == cudaSuccess) taken.emplace_back(static_cast<std::byte*>(memory));
  }
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  return taken;
}

TEST_P(MemoryUse, DoesNotGrowOverAHundredThousandCalls) {
  constexpr int calls_per_compute = 5;
  workload work(many_tiles);
  const auto make_thousands_of_calls = [&](int thousands) {
    for (int seed = 0; seed < thousands; ++seed) {
      work.write_inputs(seed, stream());
      for (int calls = 0; calls < 1000; calls += calls_per_compute) work.compute(jobs(), {stream()});
      work.check_outputs(seed, stream());
      ASSERT_TRUE(work.was_right(stream()));
    }
  };

  make_thousands_of_calls(10);
  const memory_in_use before = measure_memory();
  make_thousands_of_calls(100);
  const memory_in_use after = measure_memory();

  // The least that a call can leak is 32 bytes on the host and 256 on the device.
  EXPECT_LT(after.host - before.host, 512 << 10);
  EXPECT_LT(after.device - before.device, 4 << 20);
}

TEST_P(MemoryUse, DoesNotGrowWithEveryNewStream) {
  workload work(many_tiles);
  const auto use_new_streams = [&](int count) {
    for (int seed = 0; seed < count; ++seed) {
      const owned_stream short_lived = make_stream();
      work.run(jobs(), seed, {short_lived.get()});
      ASSERT_TRUE(work.was_right(short_lived.get()));
    }
  };

  use_new_streams(200);
  const memory_in_use before = measure_memory();
  use_new_streams(1000);
  EXPECT_LT(measure_memory().device - before.device, 4 << 20);
}

TEST_P(MemoryUse, RecoversFromAFullCard) {
  // Its scratch is hundreds of megabytes, far more than the library keeps between calls.
  constexpr std::int64_t count = std::int64_t{1} << 36;
  const auto total = allocate_on_device<std::int64_t>(1);
  workload small(many_tiles);
  ASSERT_TRUE(runs_right(small, stream()));
  jobs().count_up(total.get(), 7, {stream()});
  ASSERT_EQ(read_item(total.get(), stream()), 7);

  std::vector<device_memory<std::byte>> everything = exhaust_device_memory();
  const auto count_far = [&] { jobs().count_up(total.get(), count, {stream()}); };
  EXPECT_THAT(count_far, is_refused(error_code::out_of_memory, "scratch"));
  EXPECT_EQ(cudaGetLastError(), cudaSuccess) << "the failure was left for the program's own next check";
  EXPECT_EQ(read_item(total.get(), stream()), 7);

  everything.clear();
  small.run(jobs(), 1, {stream()});
  EXPECT_TRUE(small.was_right(stream()));
  count_far();
  EXPECT_EQ(read_item(total.get(), stream()), count);
}

INSTANTIATE_TEST_SUITE_P(, MemoryUse, both_routes(), route_name);

}  // namespace
}  // namespace lanefold::test
