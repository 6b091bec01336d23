// What only the CUDA back end has: streams, graphs, and memory that it cannot reach.
#include <cstdint>
#include <functional>
#include <vector>

#include <cuda_runtime_api.h>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::vector;

class Device : public BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    if (IsSkipped()) return;
    // A blocking stream, so that the tests' copies on the default stream are ordered with its work.
    ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  }

  void TearDown() override {
    if (replay_ != nullptr) cudaGraphExecDestroy(replay_);
    if (stream != nullptr) cudaStreamDestroy(stream);
  }

  // Capture also fails if the call synchronises or strays to another stream.
  void capture(const std::function<void()>& enqueue) {
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_NO_THROW(enqueue());
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiateWithFlags(&replay_, graph, 0), cudaSuccess);
    cudaGraphDestroy(graph);
  }

  void replay() { ASSERT_EQ(cudaGraphLaunch(replay_, stream), cudaSuccess); }

  [[nodiscard]] jit::plan build_increment(const jit::target& where = target()) const {
    return jit::build_transform(where, items, items, jit::make_op<int32_t>("[](int x) { return x + 1; }"));
  }

  cudaStream_t stream = nullptr;
  jit::buffer<int32_t> items;

 private:
  cudaGraphExec_t replay_ = nullptr;
};

INSTANTIATE_TEST_SUITE_P(, Device, testing::Values(jit::backend::cuda), backend_name);

TEST_P(Device, ASelectFeedsAScanInsideOneGraph) {
  const jit::buffer<int32_t> kept, kept_count;
  const jit::plan select = jit::build_select_flagged(target(), items, items, kept, kept_count);
  const jit::plan scan = jit::build_inclusive_scan(target(), kept, kept, jit::plus{}, jit::no_init,
                                                   {.future_count = kept_count});
  const auto values = upload<int32_t>({0, 0, 0, 0}), sums = blank<int32_t>(4), count = blank<int32_t>(1);
  const auto enqueue = [&] {
    select.compute(4, {items.bind(values), kept.bind(sums), kept_count.bind(count)}, {.stream = stream});
    scan.compute(4, {kept.bind(sums), kept_count.bind(count)}, {.stream = stream});
  };
  enqueue();
  ASSERT_NO_FATAL_FAILURE(capture(enqueue));

  values.write({0, 3, 0, 4});
  replay();
  EXPECT_EQ(sums.read(), (vector{3, 7, -1, -1}));
  values.write({1, 2, 3, 0});
  replay();
  EXPECT_EQ(sums.read(), (vector{1, 3, 6, -1}));
}

TEST_P(Device, CapturedWorkWaitsForItsReplay) {
  const jit::plan increment = build_increment();
  const auto values = upload<int32_t>({0, 1, 2});
  const auto enqueue = [&] { increment.compute(3, {items.bind(values)}, {.stream = stream}); };
  enqueue();
  ASSERT_NO_FATAL_FAILURE(capture(enqueue));
  EXPECT_EQ(values.read(), (vector{1, 2, 3}));
  replay();
  EXPECT_EQ(values.read(), (vector{2, 3, 4}));
}

TEST_P(Device, ACapturedScanReplaysOnFreshData) {
  const jit::plan scan = jit::build_inclusive_scan(target(), items, items);
  const std::int64_t count = 10 * several_tiles();
  const auto values = upload(random_items<int32_t>(count));
  const auto enqueue = [&] { scan.compute(count, {items.bind(values)}, {.stream = stream}); };
  enqueue();
  ASSERT_NO_FATAL_FAILURE(capture(enqueue));
  for (unsigned limit = 2; limit < 7; ++limit) {
    const auto fresh = random_items<int32_t>(count, limit);
    values.write(fresh);
    replay();
    ASSERT_TRUE(same_items(values.read(), fold_serially(fresh, std::plus{}).inclusive));
  }
}

TEST_P(Device, ACapturedCallTakesMemoryThatItsGraphAllocates) {
  const jit::buffer<int32_t> sums;
  const jit::plan scan = jit::build_inclusive_scan(target(), items, sums);
  const auto values = upload<int32_t>({1, 2, 3});
  ASSERT_NO_FATAL_FAILURE(capture([&] {
    void* memory = nullptr;
    EXPECT_EQ(cudaMallocAsync(&memory, 3 * sizeof(int32_t), stream), cudaSuccess);
    auto* const between = static_cast<int32_t*>(memory);
    scan.compute(3, {items.bind(values), sums.bind(between, 3)}, {.stream = stream});
    scan.compute(3, {items.bind(between, 3), sums.bind(values)}, {.stream = stream});
    EXPECT_EQ(cudaFreeAsync(memory, stream), cudaSuccess);
  }));
  replay();
  EXPECT_EQ(values.read(), (vector{1, 4, 10}));
}

TEST_P(Device, HostMemoryIsRefusedOrElseReached) {
  int device = 0;
  int reaches_host_memory = 0;
  ASSERT_EQ(cudaGetDevice(&device), cudaSuccess);
  ASSERT_EQ(cudaDeviceGetAttribute(&reaches_host_memory, cudaDevAttrPageableMemoryAccess, device),
            cudaSuccess);

  const jit::plan increment = build_increment();
  vector on_host{1, 2, 3};
  const auto enqueue = [&] { increment.compute(3, {items.bind(on_host)}); };
  if (reaches_host_memory != 0) {
    enqueue();
  } else {
    EXPECT_TRUE(throws(enqueue, error_code::invalid, {"slot 0", "host memory"}));
    const auto on_stream = [&] { increment.compute(3, {items.bind(on_host)}, {.stream = stream}); };
    capture([&] { EXPECT_TRUE(throws(on_stream, error_code::invalid, {"slot 0", "host memory"})); });
  }
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(on_host.front(), reaches_host_memory != 0 ? 2 : 1);

  const auto on_device = upload(vector{1, 2, 3});
  increment.compute(3, {items.bind(on_device)});
  EXPECT_EQ(on_device.read(), (vector{2, 3, 4}));
}

TEST_P(Device, APlanForAnotherArchitectureIsIncompatibleButPtxRuns) {
  int major = 0;
  ASSERT_EQ(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0), cudaSuccess);
  const auto values = upload(vector{1, 2, 3});
  const jit::plan foreign = build_increment({.arch = major == 8 ? "sm_90" : "sm_80"});
  EXPECT_TRUE(throws([&] { foreign.compute(3, {items.bind(values)}); }, error_code::incompatible, {"sm_"}));
  build_increment({.arch = "compute_75"}).compute(3, {items.bind(values)});
  EXPECT_EQ(values.read(), (vector{2, 3, 4}));
}

}  // namespace
}  // namespace lanefold::test
