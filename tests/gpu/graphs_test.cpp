// Calls captured in CUDA graphs.
#include "gpu/support/route_test.hpp"

namespace lanefold::test {
namespace {

using executable_graph = owner<cudaGraphExec_t, cudaGraphExecDestroy>;

class Graphs : public RouteTest {
 protected:
  // The strictest mode: any call that could wait for the device fails the capture.
  executable_graph capture(workload& work, std::span<std::byte> scratch = {}) const {
    must(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
    EXPECT_NO_THROW(work.compute(jobs(), {stream(), scratch}));
    cudaGraph_t captured = nullptr;
    must(cudaStreamEndCapture(stream(), &captured));
    const owner<cudaGraph_t, cudaGraphDestroy> graph(captured);

    cudaGraphExec_t executable = nullptr;
    must(cudaGraphInstantiate(&executable, graph.get()));
    return executable_graph(executable);
  }

  static void replay(const executable_graph& graph, workload& work, std::uint32_t seed, cudaStream_t on) {
    work.write_inputs(seed, on);
    must(cudaGraphLaunch(graph.get(), on));
    work.check_outputs(seed, on);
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

INSTANTIATE_TEST_SUITE_P(, Graphs, both_routes(), route_name);

}  // namespace
}  // namespace lanefold::test
