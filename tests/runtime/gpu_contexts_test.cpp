// Contexts that are made again, green contexts, and the two default streams.
#include <cuda.h>

#include <array>
#include <future>
#include <optional>

#include "runtime/support/gpu_plans.hpp"

namespace lanefold::test {
namespace {

using Contexts = GpuPlans;

// Linking the driver would keep this program from starting, and so from skipping, where there is none.
template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  constexpr unsigned version = 12050;
  void* function = nullptr;
  must(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableLegacyStream));
  ASSERT_NE(function, nullptr) << name;
  ASSERT_EQ(reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...), CUDA_SUCCESS) << name;
}

TEST_F(Contexts, AreSetUpAgainAfterAReset) {
  const jit::plan scan = jit::build_inclusive_scan({}, items, items);
  std::optional<jit::plan> add = adding_by_set_up();
  for (int round = 0; round < 3; ++round) {
    EXPECT_TRUE(all_are_right(scan, *add, nullptr)) << round;
    EXPECT_TRUE(all_are_right(scan, *add, cudaStreamPerThread)) << round;
    must(cudaDeviceReset());
    must(cudaSetDevice(0));
  }
  add.reset();
  EXPECT_EQ(log, "up up up down down down ");
}

TEST_F(Contexts, KeepTheLimitOfSharedMemoryAndThePoolAfterAReset) {
  using large = std::array<int, 128>;
  const jit::buffer<large> rows;
  const jit::op first = jit::make_op<large>("[](auto left, auto) { return left; }");
  const jit::plan scan = jit::build_inclusive_scan({}, rows, rows, first);
  for (int round = 0; round < 2; ++round) {
    {
      const gpu_ints array;
      array.write(gpu_ints::rising(), nullptr);
      sort_by_templates(array.items(), nullptr);
      scan.compute(1000, {rows.bind(std::span(reinterpret_cast<large*>(array.items().data()), 1000))});
      EXPECT_EQ(array.read(nullptr)[999 * 128 + 5], 6) << round;
    }
    must(cudaDeviceReset());
    must(cudaSetDevice(0));
  }
}

TEST_F(Contexts, AreSetUpAgainWhenMadeAgain) {
  const jit::plan scan = jit::build_inclusive_scan({}, items, items);
  std::optional<jit::plan> add = adding_by_set_up();
  for (int round = 0; round < 2; ++round) {
    CUcontext context = nullptr;
    call_driver("cuCtxCreate", &context, static_cast<CUctxCreateParams*>(nullptr), 0U, CUdevice{0});
    EXPECT_TRUE(all_are_right(scan, *add, nullptr)) << round;
    call_driver("cuCtxDestroy", context);
  }
  add.reset();
  EXPECT_EQ(log, "up up up down down down ");
}

TEST_F(Contexts, ThatAreGreenRunCallsAndBoundCooperativeGrids) {
  CUdevResource whole{};
  CUdevResource part{};
  unsigned parts = 1;
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUstream stream = nullptr;
  call_driver("cuDeviceGetDevResource", CUdevice{0}, &whole, CU_DEV_RESOURCE_TYPE_SM);
  call_driver("cuDevSmResourceSplitByCount", &part, &parts, &whole, static_cast<CUdevResource*>(nullptr), 0U,
              8U);
  call_driver("cuDevResourceGenerateDesc", &description, &part, 1U);
  call_driver("cuGreenCtxCreate", &green, description, CUdevice{0}, unsigned{CU_GREEN_CTX_DEFAULT_STREAM});
  call_driver("cuGreenCtxStreamCreate", &stream, green, unsigned{CU_STREAM_NON_BLOCKING}, 0);
  ASSERT_FALSE(HasFailure());

  const jit::plan add = adding_by_set_up();
  EXPECT_TRUE(all_are_right(jit::build_inclusive_scan({}, items, items), add, stream));
  EXPECT_EQ(log, "up ");

  const jit::plan grid = jit::build_kernel({}, {.entry = "[](int64_t) {}", .cooperative = true}, {});
  const std::uint32_t fit = grid.resident_blocks({.block = 256}, stream);
  EXPECT_EQ(fit / part.sm.smCount, grid.resident_blocks({.block = 256}) / whole.sm.smCount);
  grid.launch({.grid = fit, .block = 256}, 1, {}, {.stream = stream});
  EXPECT_THROW(grid.launch({.grid = fit + 1, .block = 256}, 1, {}, {.stream = stream}), error);
  must(cudaStreamSynchronize(stream));
  must(cudaStreamDestroy(stream));
  call_driver("cuGreenCtxDestroy", green);
}

TEST(DefaultStreams, AreThoseOfTheUnitThatMakesTheBackEnd) {
  EXPECT_EQ(default_stream_of_legacy_unit(), cudaStreamLegacy);
  EXPECT_EQ(default_stream_of_per_thread_unit(), cudaStreamPerThread);
}

TEST_F(Contexts, GiveEachDefaultStreamItsOwnScratch) {
  const auto scan_often = [](bool is_per_thread) {
    const gpu_ints array;
    auto* const stream = is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
    for (int round = 0; round < 100; ++round) {
      array.write(gpu_ints::all(1), stream);
      if (is_per_thread) {
        scan_in_per_thread_unit(array.items());
      } else {
        scan_by_templates(array.items(), nullptr);
      }
      if (array.read(stream) != gpu_ints::rising()) return false;
    }
    return true;
  };
  std::array<std::future<bool>, 5> outcomes;
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    outcomes[i] = std::async(std::launch::async, scan_often, i > 0);
  for (std::future<bool>& outcome : outcomes) EXPECT_TRUE(outcome.get());
}

}  // namespace
}  // namespace lanefold::test
