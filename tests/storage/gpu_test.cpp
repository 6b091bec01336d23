// Stored code on a real GPU. Other processes do the compiling: this one must never load NVRTC.
#include <cuda_runtime_api.h>

#include "c_api/support/memory.hpp"
#include "storage/support/storage_test.hpp"

namespace lanefold::test {
namespace {

using testing::HasSubstr;

class StoredOnGpu : public NvrtcStorageTest {
 protected:
  void SetUp() override {
    cudaDeviceProp device{};
    if (const cudaError_t problem = cudaGetDeviceProperties(&device, 0); problem != cudaSuccess) {
      GTEST_SKIP() << "there is no GPU: " << cudaGetErrorString(problem);
    }
    own_architecture = "sm_" + std::to_string(device.major * 10 + device.minor);
    NvrtcStorageTest::SetUp();
  }

  // Reverses many tiles of items, and expects three times each.
  static void expect_to_triple(const owned_plan& plan) {
    constexpr int count = 1'000'003;
    std::vector<std::int32_t> ascending(count);
    std::vector<std::int32_t> descending(count);
    std::vector<std::int32_t> expected(count);
    for (int i = 0; i < count; ++i) {
      ascending[i] = i;
      descending[i] = count - 1 - i;
      expected[i] = 3 * descending[i];
    }
    const array<std::int32_t> values(jit::backend::cuda, count, 0);
    const array<std::int32_t> indices(jit::backend::cuda, count, 0);
    const array<std::int32_t> out(jit::backend::cuda, count, 0);
    values.write(ascending);
    indices.write(descending);
    constexpr std::size_t bytes = count * sizeof(std::int32_t);
    compute(plan, count, {{values.data(), bytes}, {indices.data(), bytes}, {out.data(), bytes}});
    EXPECT_TRUE(out.read() == expected);
    EXPECT_EQ(lf_compile_count(), 0);
    EXPECT_FALSE(is_nvrtc_loaded());
  }

  owned_plan save_elsewhere_and_load(words arguments) {
    const std::filesystem::path file = folder / "plan";
    arguments.push_back("save=" + file.string());
    {
      const scoped_variable no_gpu("CUDA_VISIBLE_DEVICES", "");
      EXPECT_THAT(probe(arguments), testing::Not(HasSubstr("status=")));
    }
    const scoped_variable no_nvrtc("LANEFOLD_NVRTC", "/nonexistent/libnvrtc.so");
    return load(read_bytes(file));
  }

  const std::string tripling = "[](int x) { return 3 * x; }";
  std::string own_architecture;
};

TEST_F(StoredOnGpu, APlanSavedForSeveralArchitecturesRunsWithNoNvrtc) {
  const std::filesystem::path linked = folder / "triple.cu";
  write_bytes(linked, "extern \"C\" __device__ int triple(int x) { return 3 * x; }");
  const owned_plan plan = save_elsewhere_and_load(
      {"target=sm_75", "also=sm_80", "also=sm_90", "also=" + own_architecture, "entry=triple",
       "source=extern \"C\" __device__ int triple(int x);", "linked_file=" + linked.string()});
  EXPECT_THAT(inspect(plan, LF_INSPECT_PTX), HasSubstr(".target " + own_architecture));
  expect_to_triple(plan);
}

TEST_F(StoredOnGpu, SavedPtxServesANewerDevice) {
  expect_to_triple(save_elsewhere_and_load({"target=compute_75", "entry=" + tripling}));
}

TEST_F(StoredOnGpu, CodeFromTheDiskCacheRuns) {
  EXPECT_THAT(probe({"target=" + own_architecture, "entry=" + tripling}), HasSubstr("compiles=1"));
  expect_to_triple(build_gather({.target = "cuda", .entry = tripling}));
}

}  // namespace
}  // namespace lanefold::test
