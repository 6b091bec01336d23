// Custom kernels: their parameters, their memory and their launch shapes.
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <tuple>

#include "toolchain/support/mapping.hpp"

namespace lanefold::test {
namespace {

// A kernel whose one parameter is an output buffer, which may have any length.
class writing_kernel {
 public:
  writing_kernel(const jit::target& where, const jit::kernel_source& kernel)
      : backend_(where.backend),
        plan_(jit::build_kernel(where, kernel, {jit::output_parameter(out_, {.any_length = true})})) {}

  [[nodiscard]] const jit::plan& plan() const { return plan_; }

  // The output starts as zeros.
  ints operator()(const jit::launch_shape& shape, std::int64_t count) const {
    const array<int32_t> memory(backend_, count, 0);
    memory.write(ints(count));
    plan_.launch(shape, count, {out_.bind(memory)});
    return memory.read();
  }

 private:
  jit::backend backend_;
  jit::buffer<int32_t> out_;
  jit::plan plan_;
};

const char* const counting_threads = "[](int64_t, int* out) { atomicAdd(out, 1); }";

// Each array follows a single byte, so that none is aligned by luck alone.
const char* const misalignments = R"(
  template <int Alignment>
  int misalignment() {
    __shared__ volatile char shared_byte;
    __shared__ __align__(Alignment) char shared[3];
    volatile char local_byte = shared_byte = 1;
    alignas(Alignment) char local[3];
    const volatile uint64_t addresses[] = {reinterpret_cast<uint64_t>(shared), reinterpret_cast<uint64_t>(local)};
    return (addresses[0] | addresses[1]) % Alignment + local_byte;
  }
  void kernel(int64_t, int* out) {
    const int found[] = {misalignment<2>(), misalignment<16>(), misalignment<128>(), misalignment<1024>()};
    if (threadIdx.x < 4) out[threadIdx.x] = found[threadIdx.x] - 1;
  })";

LANEFOLD_SUITE_ON(Kernels, jit::backend::cuda, jit::backend::simulator);

TEST_P(Kernels, TakeIteratorsValuesOpsCalleesAndLinkedCode) {
  const char* source = R"(
    extern "C" __device__ int twice(int);
    constexpr auto kernel = [](int64_t count, auto pairs, auto out, int offset, auto scale) {
      for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        const auto pair = pairs[i];
        out[i] = scale(pair.value_0) + twice(pair.value_1) + negated(offset);
      }
    };)";
  const jit::kernel_source kernel{
      .entry = "kernel",
      .source = source,
      .code = {jit::code_from_source("extern \"C\" __device__ int twice(int x) { return 2 * x; }")},
      .callees = {{"negated", jit::make_op<int32_t>("[](int x) { return -x; }")}}};
  const jit::buffer<int32_t> in, out;
  const jit::counting_iterator<int32_t> index;
  const jit::value_parameter<int32_t> offset;
  const auto scale = jit::make_stateful_op<int32_t, int32_t>("[](int factor, int x) { return factor * x; }");
  const jit::plan plan = jit::build_kernel(
      target(), kernel,
      {jit::input_parameter(jit::zip_iterator(in, index)), jit::output_parameter(jit::reverse_iterator(out)),
       offset, jit::op_parameter(scale)});

  constexpr int count = 333;
  const auto ones = upload(ints(count, 1));
  const std::uint64_t compiles = jit::compile_count();
  for (const int32_t factor : {1, 3}) {
    const auto results = blank<int32_t>(count);
    plan.launch({.grid = static_cast<std::uint32_t>(factor), .block = 64}, count,
                {in.bind(ones), index.bind(0), out.bind(results), offset.bind(5), scale.bind(factor)});
    ints expected(count);
    for (int i = 0; i < count; ++i) expected[count - 1 - i] = factor + 2 * i - 5;
    EXPECT_EQ(results.read(), expected);
  }
  EXPECT_EQ(jit::compile_count(), compiles);
}

TEST_P(Kernels, SeeEveryDimensionOfTheirShape) {
  const char* source = R"(
    void kernel(int64_t, int* out) {
      const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
      const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
      const int place = block * blockDim.x * blockDim.y * blockDim.z + thread;
      out[place] = place;
    })";
  ints places(2 * 3 * 4 * 64);
  std::iota(places.begin(), places.end(), 0);
  const writing_kernel kernel(target(), {.entry = "kernel", .source = source});
  EXPECT_EQ(kernel({.grid = {2, 3, 4}, .block = {8, 4, 2}}, std::ssize(places)), places);
}

TEST_P(Kernels, ExchangeThroughStaticAndDynamicSharedMemory) {
  const char* source = R"(
    void kernel(int64_t count, int* out) {
      __shared__ int first;
      int* staged = lanefold::dynamic_shared<int>();
      if (threadIdx.x == 0) first = 1000 * blockIdx.x;
      staged[threadIdx.x] = threadIdx.x;
      __syncthreads();
      out[blockIdx.x * blockDim.x + threadIdx.x] = first + staged[blockDim.x - 1 - threadIdx.x];
    })";
  ints expected;
  for (int i = 0; i < 5 * 96; ++i) expected.push_back(1000 * (i / 96) + 95 - i % 96);
  const writing_kernel kernel(target(), {.entry = "kernel", .source = source});
  EXPECT_EQ(kernel({.grid = 5, .block = 96, .shared_bytes = 96 * 4}, 5 * 96), expected);

  // Past 48 KiB a kernel has to ask the driver first.
  EXPECT_EQ(kernel({.grid = 5, .block = 96, .shared_bytes = 60 * 1024}, 5 * 96), expected);
}

TEST_P(Kernels, AlignSharedAndLocalArrays) {
  const writing_kernel kernel(target(), {.entry = "kernel", .source = misalignments});
  EXPECT_EQ(kernel({.block = 32}, 4), (ints{0, 0, 0, 0}));
}

TEST_P(Kernels, RunNothingForAnEmptyGridAndRefuseAShapeThatCannotRun) {
  const writing_kernel kernel(target(), {.entry = counting_threads});
  EXPECT_EQ(kernel({.grid = 0, .block = 32}, 1), ints{0});
  EXPECT_TRUE(throws([&] { kernel({.block = 0}, 1); }, error_code::invalid, {"block"}));
  EXPECT_TRUE(throws([&] { kernel({.block = 2048}, 1); }, error_code::invalid, {"1024"}));
  EXPECT_TRUE(
      throws([&] { kernel({.block = 32, .shared_bytes = 1U << 30}, 1); }, error_code::invalid, {"shared"}));
  EXPECT_EQ(kernel({.grid = 3, .block = 64}, 1), ints{192});
}

TEST_P(Kernels, CheckLengthsUnlessToldNotTo) {
  const jit::buffer<int32_t> out;
  const auto one = upload<int32_t>({0});
  const auto launching = [&](jit::parameter_options options) {
    return [&, options] {
      jit::build_kernel(target(), {.entry = counting_threads}, {jit::output_parameter(out, options)})
          .launch({.block = 32}, 32, {out.bind(one)});
    };
  };
  EXPECT_TRUE(throws(launching({}), error_code::invalid, {"32"}));
  EXPECT_EQ(one.front(), 0);
  launching({.any_length = true})();
  EXPECT_EQ(one.front(), 32);
}

TEST_P(Kernels, NeedAShapeWhichOtherPlansRefuse) {
  const jit::buffer<int32_t> items;
  const auto one = upload<int32_t>({0});
  const jit::plan kernel =
      jit::build_kernel(target(), {.entry = counting_threads}, {jit::output_parameter(items)});
  const jit::plan transform = jit::build_transform(target(), items, items, jit::negate{});
  EXPECT_TRUE(throws([&] { kernel.compute(1, {items.bind(one)}); }, error_code::invalid, {"launch"}));
  EXPECT_TRUE(throws([&] { transform.launch({.block = 32}, 1, {items.bind(one)}); }, error_code::invalid,
                     {"launch"}));
}

TEST_P(Kernels, AreSavedAndLoadedLikeAnyPlan) {
  const std::vector<std::byte> saved = writing_kernel(target(), {.entry = counting_threads}).plan().save();
  const jit::buffer<int32_t> out;
  const auto threads = upload<int32_t>({0});
  jit::plan::load(saved, {out}).launch({.grid = 2, .block = 32}, 1, {out.bind(threads)});
  EXPECT_EQ(threads.front(), 64);
}

// Each block reads what the next one wrote, which only a barrier across the grid makes safe.
jit::kernel_source passing_round(bool is_marked_itself) {
  const char* barrier = R"(#include <cooperative_groups.h>
    extern "C" __device__ void sync_grid() { cooperative_groups::this_grid().sync(); })";
  const char* source = R"(
    extern "C" __device__ void sync_grid();
    void kernel(int64_t, int* out) {
      if (threadIdx.x == 0) out[blockIdx.x] = blockIdx.x + 1;
      sync_grid();
      const int next = out[(blockIdx.x + 1) % gridDim.x];
      sync_grid();
      if (threadIdx.x == 0) out[blockIdx.x] = next;
    })";
  return {.entry = "kernel",
          .source = source,
          .cooperative = is_marked_itself,
          .code = {jit::code_from_source(barrier, {.cooperative = !is_marked_itself})}};
}

LANEFOLD_SUITE_ON(CooperativeKernels, jit::backend::cuda);

TEST_P(CooperativeKernels, FillTheCardAndRefuseOneBlockMoreWithTheNumberThatFits) {
  for (const bool is_marked_itself : {true, false}) {
    const writing_kernel kernel(target(), passing_round(is_marked_itself));
    const std::uint32_t blocks = kernel.plan().resident_blocks({.block = 256});
    ASSERT_GT(blocks, 1U);
    EXPECT_TRUE(throws([&] { kernel({.grid = blocks + 1, .block = 256}, blocks + 1); }, error_code::invalid,
                       {std::to_string(blocks)}));

    ints expected(blocks);
    std::iota(expected.begin(), expected.end(), 2);
    expected.back() = 1;
    EXPECT_EQ(kernel({.grid = blocks, .block = 256}, blocks), expected);
  }
}

using KernelBuilds = NvrtcTest;

TEST_F(KernelBuilds, KeepTheAlignmentOfArrays) {
  const writing_kernel kernel(where, {.entry = "kernel", .source = misalignments});
  EXPECT_TRUE(mentions(kernel.plan().ptx(), {".shared .align 1024", ".local .align 1024"}));
}

TEST_F(KernelBuilds, InlineAGridBarrierFromLinkedCode) {
  const writing_kernel kernel(where, passing_round(false));
  EXPECT_TRUE(mentions(kernel.plan().linked_ptx(), {"%envreg"}));
}

TEST_F(KernelBuilds, CiteTheUsersLine) {
  const jit::kernel_source broken{.entry = "kernel",
                                  .source = "\nvoid kernel(int64_t, int* out) { *out = y; }"};
  EXPECT_TRUE(throws([&] { std::ignore = writing_kernel(where, broken); }, error_code::compile_failed,
                     {"kernel_source(2)"}));
}

TEST_F(KernelBuilds, RefuseAnInputOnlyIteratorAsAnOutput) {
  const auto build = [&] {
    std::ignore = jit::build_kernel(where, {.entry = "[](int64_t, auto) {}"},
                                    {jit::output_parameter(jit::counting_iterator<int32_t>())});
  };
  EXPECT_TRUE(throws(build, error_code::invalid, {"counting"}));
}

TEST_F(KernelBuilds, AreTheOnlyOnesThatLinkCooperativeCode) {
  const jit::linked_code code =
      jit::code_from_source("extern \"C\" __device__ int same(int x) { return x; }", {.cooperative = true});
  try {
    std::ignore = mapping(where, linked_op("same", {code}));
    ADD_FAILURE() << "a transform linked it";
  } catch (const error& failure) {
    EXPECT_TRUE(mentions(failure.what(), {"cooperative", "kernel"}));
  }
}

TEST(KernelsOnTheCpu, NeedTheSimulatorAndCannotBeCooperative) {
  EXPECT_TRUE(throws([] { std::ignore = writing_kernel({jit::backend::host}, {.entry = counting_threads}); },
                     error_code::unsupported, {"host"}));
  EXPECT_TRUE(throws(
      [] {
        std::ignore =
            writing_kernel({jit::backend::simulator}, {.entry = counting_threads, .cooperative = true});
      },
      error_code::unsupported, {"cooperative"}));
}

}  // namespace
}  // namespace lanefold::test
