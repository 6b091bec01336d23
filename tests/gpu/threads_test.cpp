// Host threads that use the same kernels and plans at once.
#include <future>
#include <latch>
#include <vector>

#include "gpu/support/route_test.hpp"

namespace lanefold::test {
namespace {

constexpr int thread_count = 16;
constexpr std::uint32_t rounds = 50;

class Threads : public RouteTest {
 protected:
  // Thread t runs a workload of its own, of its own size, on streams[t]. Nothing is warmed up first.
  void run_together(const std::vector<cudaStream_t>& streams) const {
    std::vector<workload> workloads;
    workloads.reserve(thread_count);
    for (int thread = 0; thread < thread_count; ++thread) workloads.emplace_back(many_tiles / (thread + 1));

    std::latch start(thread_count);
    const auto run_rounds = [&](int thread) {
      start.arrive_and_wait();
      for (std::uint32_t round = 0; round < rounds; ++round) {
        workloads[thread].run(jobs(), thread * rounds + round, {streams[thread]});
      }
      return workloads[thread].was_right(streams[thread]);
    };

    std::vector<std::future<testing::AssertionResult>> outcomes(thread_count);
    for (int thread = 0; thread < thread_count; ++thread) {
      outcomes[thread] = std::async(std::launch::async, run_rounds, thread);
    }
    for (int thread = 0; thread < thread_count; ++thread)
      EXPECT_TRUE(outcomes[thread].get()) << "thread " << thread;
  }
};

TEST_P(Threads, ShareJobsOnTheirOwnStreams) {
  std::vector<owned_stream> owners(thread_count);
  std::vector<cudaStream_t> streams;
  for (owned_stream& each : owners) {
    each = make_stream();
    streams.push_back(each.get());
  }
  run_together(streams);
}

TEST_P(Threads, ShareOneStream) { run_together(std::vector(thread_count, stream())); }

// One handle that means another stream in each thread.
TEST_P(Threads, EachUseThePerThreadStream) { run_together(std::vector(thread_count, cudaStreamPerThread)); }

TEST_P(Threads, ShareTheLegacyStream) { run_together(std::vector<cudaStream_t>(thread_count, nullptr)); }

// Such a thread has no current context when it reaches the library.
TEST_P(Threads, NeedNoEarlierCudaCall) {
  workload work(many_tiles);
  work.write_inputs(1, stream());
  must(cudaStreamSynchronize(stream()));
  std::async(std::launch::async, [&] { work.compute(jobs(), {nullptr}); }).get();
  work.check_outputs(1, nullptr);
  EXPECT_TRUE(work.was_right(nullptr));
}

INSTANTIATE_TEST_SUITE_P(, Threads, both_routes(), route_name);

}  // namespace
}  // namespace lanefold::test
