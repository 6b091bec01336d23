// Host memory given to the GPU. A kernel that touched memory out of its reach would ruin the process.
#include <vector>

#include "gpu/support/refusal.hpp"
#include "gpu/support/route_test.hpp"

namespace lanefold::test {
namespace {

using testing::Each;
using testing::ElementsAre;

// True with heterogeneous memory management, and on machines whose CPU and GPU share page tables.
bool gpu_reaches_all_host_memory() { return device_attribute(cudaDevAttrPageableMemoryAccess) != 0; }

using HostMemory = RouteTest;

TEST_P(HostMemory, ServesWhenPinned) {
  const auto in = allocate_pinned<std::uint32_t>(many_tiles);
  const auto out = allocate_pinned<std::uint32_t>(many_tiles);
  checker results;
  fill(in.get(), many_tiles, pattern{numbers::steps, 1}, stream());
  jobs().running_sum(in.get(), out.get(), many_tiles, {stream()});
  results.expect(out.get(), many_tiles, pattern{numbers::heights, 1}, stream());
  EXPECT_TRUE(results.all_matched(stream()));
}

TEST_P(HostMemory, ServesWhereTheGpuReachesAllOfIt) {
  if (!gpu_reaches_all_host_memory()) GTEST_SKIP() << "this GPU reaches only pinned host memory";
  std::vector<std::uint32_t> items{4, 1, 3};
  jobs().running_sum(items.data(), items.data(), 3, {stream()});
  must(cudaStreamSynchronize(stream()));
  EXPECT_THAT(items, ElementsAre(4, 5, 8));
}

TEST_P(HostMemory, IsRefusedWhereTheGpuCannotReachIt) {
  if (gpu_reaches_all_host_memory()) GTEST_SKIP() << "this GPU reaches all host memory";
  constexpr std::int64_t count = many_tiles;
  std::vector<std::uint32_t> on_host(count, 7);
  std::vector<std::byte> host_scratch(jobs().scratch_bytes(count));
  const auto memory = allocate_on_device<std::uint32_t>(count);
  std::uint32_t* const on_device = memory.get();
  fill(on_device, count, pattern{numbers::steps, 1}, stream());

  const auto refused = is_refused(error_code::invalid, "host memory");
  EXPECT_THAT([&] { jobs().running_sum(on_host.data(), on_device, count, {stream()}); }, refused);
  EXPECT_THAT([&] { jobs().running_sum(on_device, on_host.data(), count, {stream()}); }, refused);
  EXPECT_THAT([&] { jobs().sum(on_device, on_host.data(), count, {stream()}); }, refused);
  EXPECT_THAT([&] { jobs().add_one(on_host.data(), on_device, count, {stream()}); }, refused);
  EXPECT_THAT([&] { jobs().running_sum(on_device, on_device, count, {stream(), host_scratch}); }, refused);

  // The sum is right only if the refused calls wrote nothing and left the GPU usable.
  checker results;
  jobs().running_sum(on_device, on_device, count, {stream()});
  results.expect(on_device, count, pattern{numbers::heights, 1}, stream());
  EXPECT_TRUE(results.all_matched(stream()));
  EXPECT_THAT(on_host, Each(7));
}

INSTANTIATE_TEST_SUITE_P(, HostMemory, both_routes(), route_name);

}  // namespace
}  // namespace lanefold::test
