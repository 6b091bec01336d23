// Calls beside another thread's capture, and code that graphs and queued work keep loaded.
#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <thread>
#include <tuple>

#include "gpu/support/blocker.hpp"
#include "gpu/support/graph.hpp"
#include "runtime/support/gpu_plans.hpp"

namespace lanefold::test {
namespace {

class BesideACapture : public GpuPlans, public testing::WithParamInterface<unsigned> {
 protected:
  // Another thread makes the calls in the middle of this one's capture.
  void expect_capture_to_survive(const std::function<void()>& calls) const {
    cudaStream_t created = nullptr;
    must(cudaStreamCreateWithFlags(&created, GetParam()));
    const owned_stream stream(created);
    const gpu_ints array;
    array.write(gpu_ints::all(1), stream.get());
    const executable_graph graph = capture_graph(stream.get(), [&] {
      scan_by_templates(array.items(), stream.get());
      std::async(std::launch::async, [&] {
        must(cudaSetDevice(0));
        calls();
      }).get();
    });
    must(cudaGraphLaunch(graph.get(), stream.get()));
    EXPECT_TRUE(array.read(stream.get()) == gpu_ints::rising());
  }
};

TEST_P(BesideACapture, SortsRunByBothRoutes) {
  const owned_stream stream = make_stream();
  const std::array<gpu_ints, 2> arrays;
  std::vector<int> falling = gpu_ints::rising();
  std::ranges::reverse(falling);
  for (const gpu_ints& array : arrays) array.write(falling, stream.get());
  expect_capture_to_survive([&] {
    sort_by_templates(arrays[0].items(), stream.get());
    run(jit::build_radix_sort({}, items, items), arrays[1], stream.get());
  });
  for (const gpu_ints& array : arrays) EXPECT_TRUE(array.read(stream.get()) == gpu_ints::rising());
}

TEST_P(BesideACapture, PlansAreBuiltRunAndUnloaded) {
  const owned_stream stream = make_stream();
  const gpu_ints array;
  array.write(gpu_ints::all(0), stream.get());
  expect_capture_to_survive([&] {
    run(adding(1), array, stream.get());
    run(adding_by_set_up(), array, stream.get());
    run(adding(2), array, stream.get());
  });
  EXPECT_TRUE(array.read(stream.get()) == gpu_ints::all(10));
  EXPECT_EQ(log, "up down ");
}

INSTANTIATE_TEST_SUITE_P(, BesideACapture, testing::Values(cudaStreamDefault, cudaStreamNonBlocking));

using Unloading = GpuPlans;

TEST_F(Unloading, SparesTheCaptureThatBuildsThePlans) {
  const owned_stream stream = make_stream();
  const gpu_ints array;
  array.write(gpu_ints::all(0), stream.get());
  std::ignore = adding(100);
  const executable_graph graph = capture_graph(stream.get(), [&] {
    run(adding(1), array, stream.get());
    run(adding(2), array, stream.get());
  });
  std::ignore = adding(100);
  must(cudaGraphLaunch(graph.get(), stream.get()));
  EXPECT_TRUE(array.read(stream.get()) == gpu_ints::all(3));
}

TEST_F(Unloading, WaitsForQueuedWork) {
  const owned_stream stream = make_stream();
  const gpu_ints array;
  array.write(gpu_ints::all(0), stream.get());
  std::optional<jit::plan> plan = adding(1);
  run(*plan, array, stream.get());
  std::ignore = adding(100);  // Compiled now, so that the next build goes straight to its load.

  blocker gate(stream.get());
  run(*plan, array, stream.get());
  plan.reset();
  std::future<jit::plan> successor = std::async(std::launch::async, [&] {
    must(cudaSetDevice(0));
    return adding(100);
  });
  successor.wait_for(std::chrono::milliseconds(300));
  EXPECT_TRUE(gate.release());
  EXPECT_TRUE(array.read(stream.get()) == gpu_ints::all(2));
}

TEST_F(Unloading, PutsOffATearDownUntilTheLastGraphHasGone) {
  const owned_stream stream = make_stream();
  const gpu_ints array;
  array.write(gpu_ints::all(0), stream.get());
  std::optional<jit::plan> plan = adding_by_set_up();
  executable_graph graph = capture_graph(stream.get(), [&] { run(*plan, array, stream.get()); });
  plan.reset();
  std::ignore = adding(100);
  must(cudaGraphLaunch(graph.get(), stream.get()));
  EXPECT_TRUE(array.read(stream.get()) == gpu_ints::all(7));
  EXPECT_EQ(log, "up ");

  graph.reset();
  for (int tries = 0; tries < 500 && log == "up "; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::ignore = adding(100);
  }
  EXPECT_EQ(log, "up down ");
}

TEST_F(Unloading, TearsDownWithThePlanIfItsGraphsWentFirst) {
  const owned_stream stream = make_stream();
  const gpu_ints array;
  std::optional<jit::plan> plan = adding_by_set_up();
  executable_graph graph = capture_graph(stream.get(), [&] { run(*plan, array, stream.get()); });
  must(cudaGraphLaunch(graph.get(), stream.get()));
  must(cudaStreamSynchronize(stream.get()));
  graph.reset();
  plan.reset();
  EXPECT_EQ(log, "up down ");
}

}  // namespace
}  // namespace lanefold::test
