// Algorithms that pass results from one launch to the next, where a launch may start before the last has
// ended.
#include <vector>

#include "gpu/support/grouping_test.hpp"

namespace lanefold::test {
namespace {

using LaunchOrder = GroupingTest;
using GroupingKernels = GroupingTest;

// Plain scratch that strayed into the stream's kept buffer would pass for the records of a later scan.
TEST_P(LaunchOrder, HoldsBetweenScansOnOneStream) {
  constexpr std::uint32_t rounds = 32;
  workload scans(many_tiles);
  std::vector<grouping_workload> groups(rounds);
  ASSERT_TRUE(runs_right(scans, stream()));
  ASSERT_TRUE(groups_right(groups[0], rounds, {stream()}));

  for (std::uint32_t round = 0; round < rounds; ++round) groups[round].write_inputs(round, stream());
  for (std::uint32_t round = 0; round < rounds; ++round) {
    scans.write_inputs(round + 1, stream());
    groups[round].fold_groups(groupings(), {stream()});
    scans.compute(jobs(), {stream()});
    groups[round].select_and_scan(groupings(), {stream()});
    scans.check_outputs(round + 1, stream());
  }

  EXPECT_TRUE(scans.was_right(stream()));
  for (std::uint32_t round = 0; round < rounds; ++round) {
    EXPECT_TRUE(groups[round].groups_were_right(stream())) << "round " << round;
    EXPECT_TRUE(groups[round].selection_was_right(stream())) << "round " << round;
  }
}

// Here the GPU is slower than the host, so every launch is queued before the one ahead of it has ended.
TEST_P(LaunchOrder, HoldsOnAFullCardInOneScratch) {
  constexpr group_sizes sizes{.rows = 540'541, .columns = 37, .segments = 50'001, .bins = 7};
  const device_array<std::byte> scratch(static_cast<std::int64_t>(groupings().scratch_bytes(sizes)));
  grouping_workload work(sizes);
  for (const std::uint32_t seed : {1, 2}) {
    EXPECT_TRUE(groups_right(work, seed, {stream(), scratch.items()})) << "seed " << seed;
  }
}

// Few enough items for compute-sanitizer.
TEST_P(GroupingKernels, StayInsideUninitialisedMisalignedScratch) {
  constexpr group_sizes sizes{.rows = 2'101, .columns = 11, .segments = 41, .bins = 7};
  const device_array<std::byte> memory(static_cast<std::int64_t>(groupings().scratch_bytes(sizes)) + 1);
  grouping_workload work(sizes);
  EXPECT_TRUE(groups_right(work, 1, {stream(), memory.items().subspan(1)}));
}

TEST_P(LaunchOrder, IsCheckedByComparisonsThatCanFail) {
  grouping_workload work;
  ASSERT_TRUE(groups_right(work, 1, {stream()}));
  work.write_inputs(1, stream());
  EXPECT_FALSE(work.selection_was_right(stream()));
  EXPECT_FALSE(work.groups_were_right(stream()));
}

INSTANTIATE_TEST_SUITE_P(, LaunchOrder, both_routes(), route_name);
INSTANTIATE_TEST_SUITE_P(, GroupingKernels, both_routes(), route_name);

}  // namespace
}  // namespace lanefold::test
