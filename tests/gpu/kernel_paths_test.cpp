// Every path through the kernels, in few enough launches to run under compute-sanitizer and again for each
// older architecture.
#include "gpu/support/route_test.hpp"

namespace lanefold::test {
namespace {

using KernelPaths = RouteTest;
using FullCard = RouteTest;

TEST_P(KernelPaths, AreThoseOfTheChosenArchitecture) {
  const int card = 10 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
                   device_attribute(cudaDevAttrComputeCapabilityMinor);
  if (forced_architecture() == 0) {
    EXPECT_LE(jobs().architecture(), card);
  } else {
    EXPECT_EQ(jobs().architecture(), forced_architecture());
  }
}

TEST_P(KernelPaths, ServePartialAndWholeTiles) {
  for (const std::int64_t count : {1, 35, 1024, 3072, 3073, 6144, 120'001}) {
    workload work(count);
    work.run(jobs(), count, {stream()});
    EXPECT_TRUE(work.was_right(stream())) << count << " items";
  }
}

TEST_P(KernelPaths, ServeMisalignedArrays) {
  for (const offsets skipped : {offsets{1, 0}, offsets{0, 3}, offsets{3, 1}}) {
    workload work(10'007, skipped);
    work.run(jobs(), 1, {stream()});
    EXPECT_TRUE(work.was_right(stream())) << "offsets " << skipped.in << " and " << skipped.out;
  }
}

TEST_P(KernelPaths, StayInsideUninitialisedMisalignedScratch) {
  constexpr std::int64_t count = 20'011;
  const std::size_t bytes = jobs().scratch_bytes(count);
  const auto memory = allocate_on_device<std::byte>(static_cast<std::int64_t>(bytes) + 1);
  workload work(count);
  work.run(jobs(), 1, {stream(), {memory.get() + 1, bytes}});
  EXPECT_TRUE(work.was_right(stream()));
}

// Only here do tiles reach their full size and blocks prefetch for later ones.
TEST_P(FullCard, GivesRightResultsRunAfterRun) {
  for (const offsets skipped : {offsets{0, 0}, offsets{1, 3}}) {
    workload work(many_waves, skipped);
    for (std::uint32_t seed = 0; seed < 20; ++seed) work.run(jobs(), seed, {stream()});
    EXPECT_TRUE(work.was_right(stream())) << "offsets " << skipped.in << " and " << skipped.out;
  }
}

TEST_P(FullCard, IsCheckedByAComparisonThatCanFail) {
  workload work(many_tiles);
  work.write_inputs(1, stream());
  work.compute(jobs(), {stream()});
  work.check_outputs(2, stream());
  EXPECT_FALSE(work.was_right(stream()));
}

INSTANTIATE_TEST_SUITE_P(, KernelPaths, both_routes(), route_name);
INSTANTIATE_TEST_SUITE_P(, FullCard, both_routes(), route_name);

}  // namespace
}  // namespace lanefold::test
