// Calls captured in CUDA graphs.
#include "gpu/support/graph.hpp"
#include "gpu/support/grouping_test.hpp"

namespace lanefold::test {
namespace {

class Graphs : public GroupingTest {
 protected:
  executable_graph capture(workload& work, std::span<std::byte> scratch = {}) const {
    return capture_graph(stream(), [&] { work.compute(jobs(), {stream(), scratch}); });
  }

  static void replay(const executable_graph& graph, workload& work, std::uint32_t seed, cudaStream_t on) {
    work.write_inputs(seed, on);
    must(cudaGraphLaunch(graph.get(), on));
    work.check_outputs(seed, on);
  }

  // Captures `step`, and checks it on data that takes a selection from no items to all of them.
  void expect_right_replays(void (grouping_workload::*step)(const grouping_route&, call),
                            testing::AssertionResult (grouping_workload::*was_right)(cudaStream_t) const,
                            std::span<std::byte> scratch = {}) {
    grouping_workload work;
    ASSERT_TRUE(groups_right(work, 1, {stream()}));
    const executable_graph graph =
        capture_graph(stream(), [&] { (work.*step)(groupings(), {stream(), scratch}); });
    for (std::uint32_t seed = 2; seed <= 20; ++seed) {
      work.write_inputs(seed, stream());
      must(cudaGraphLaunch(graph.get(), stream()));
      ASSERT_TRUE((work.*was_right)(stream())) << "seed " << seed;
    }
  }

  device_array<std::byte> allocate_grouping_scratch() {
    return device_array<std::byte>(static_cast<std::int64_t>(groupings().scratch_bytes(many_groups)));
  }
};

TEST_P(Graphs, WriteNothingUntilReplayed) {
  workload work(many_tiles);
  work.run(jobs(), 1, {stream()});
  work.write_inputs(2, stream());
  ASSERT_TRUE(work.was_right(stream()));

  const executable_graph graph = capture(work);
  must(cudaDeviceSynchronize());
  work.check_outputs(1, stream());
  ASSERT_TRUE(work.was_right(stream())) << "capturing changed the outputs";

  must(cudaGraphLaunch(graph.get(), stream()));
  work.check_outputs(2, stream());
  EXPECT_TRUE(work.was_right(stream()));
}

TEST_P(Graphs, ReplayAThousandTimesOnChangingData) {
  workload work(many_tiles);
  ASSERT_TRUE(runs_right(work, stream()));
  const executable_graph graph = capture(work);
  for (std::uint32_t seed = 1; seed <= 1000; ++seed) replay(graph, work, seed, stream());
  EXPECT_TRUE(work.was_right(stream()));
}

TEST_P(Graphs, ReplayAThousandTimesInTheCallersScratch) {
  workload work(many_tiles);
  ASSERT_TRUE(runs_right(work, stream()));
  const std::size_t bytes = jobs().scratch_bytes(many_tiles);
  const auto scratch = allocate_on_device<std::byte>(static_cast<std::int64_t>(bytes));
  const executable_graph graph = capture(work, {scratch.get(), bytes});
  for (std::uint32_t seed = 1; seed <= 1000; ++seed) replay(graph, work, seed, stream());
  EXPECT_TRUE(work.was_right(stream()));
}

TEST_P(Graphs, ShareNoScratchWithTheStreamTheyWereCapturedOn) {
  workload replayed(many_tiles);
  workload direct(many_tiles);
  ASSERT_TRUE(runs_right(replayed, stream()));
  const executable_graph graph = capture(replayed);

  const owned_stream elsewhere = make_stream();
  for (std::uint32_t seed = 1; seed <= 200; ++seed) {
    replay(graph, replayed, seed, elsewhere.get());
    direct.run(jobs(), 1000 + seed, {stream()});
  }
  EXPECT_TRUE(replayed.was_right(elsewhere.get()));
  EXPECT_TRUE(direct.was_right(stream()));
}

TEST_P(Graphs, FeedAScanFromASelectThroughItsCount) {
  expect_right_replays(&grouping_workload::select_and_scan, &grouping_workload::selection_was_right);
}

TEST_P(Graphs, FeedAScanFromASelectInTheCallersScratch) {
  const device_array<std::byte> scratch = allocate_grouping_scratch();
  expect_right_replays(&grouping_workload::select_and_scan, &grouping_workload::selection_was_right,
                       scratch.items());
}

TEST_P(Graphs, HoldAlgorithmsOfSeveralLaunches) {
  expect_right_replays(&grouping_workload::fold_groups, &grouping_workload::groups_were_right);
}

TEST_P(Graphs, HoldAlgorithmsOfSeveralLaunchesInTheCallersScratch) {
  const device_array<std::byte> scratch = allocate_grouping_scratch();
  expect_right_replays(&grouping_workload::fold_groups, &grouping_workload::groups_were_right,
                       scratch.items());
}

INSTANTIATE_TEST_SUITE_P(, Graphs, both_routes(), route_name);

}  // namespace
}  // namespace lanefold::test
