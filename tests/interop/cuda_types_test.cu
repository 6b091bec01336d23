// What CUDA programs already use: libcu++'s function objects, streams and items, 16-bit floats, lambdas.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda/functional>
#include <cuda/std/complex>
#include <cuda/std/functional>
#include <cuda/std/tuple>
#include <cuda/stream_ref>

#include <cmath>
#include <functional>
#include <type_traits>
#include <utility>

#include "gpu/support/graph.hpp"
#include "interop/fixture.hpp"

namespace lanefold::test {
namespace {

using CudaTypes = backend_test;

constexpr std::int64_t count = several_tiles;

template <class Foreign, class BuiltIn>
constexpr bool stands_for = std::is_same_v<decltype(detail::native_operator(Foreign{})), BuiltIn>;

static_assert(stands_for<cuda::std::plus<>, plus>);
static_assert(stands_for<cuda::std::multiplies<>, multiplies>);
static_assert(stands_for<cuda::std::bit_xor<>, bit_xor>);
static_assert(stands_for<cuda::std::logical_or<>, logical_or>);

TEST_F(CudaTypes, PlusWidensToTheOutputAsABuiltInDoes) {
  const buffer ones(std::vector<std::uint8_t>(300, 1));
  const auto out = buffer<std::uint64_t>::unwritten(300);
  inclusive_scan(cuda_backend{}, ones.data(), out.data(), 300, cuda::std::plus<>{});
  EXPECT_TRUE(same_items(out.read(), tabulate(300, [](std::uint64_t index) { return index + 1; })));
}

#if CCCL_VERSION >= 2008000
static_assert(stands_for<cuda::minimum<>, minimum>);
static_assert(stands_for<cuda::maximum<>, maximum>);

TEST_F(CudaTypes, MaximumCarriesNanOnAsABuiltInDoes) {
  const buffer items{2.0F, NAN, 9.0F};
  inclusive_scan(cuda_backend{}, items.data(), items.data(), 3, cuda::maximum<>{});
  const std::vector<float> found = items.read();
  EXPECT_EQ(found[0], 2);
  EXPECT_TRUE(std::isnan(found[1]) && std::isnan(found[2]));
}
#endif

TEST_F(CudaTypes, WorkGoesToTheStreamOfAStreamRef) {
  const buffer items{1, 2, 3};
  const cuda::stream_ref stream(cudaStreamPerThread);
  const auto negate_items = [&] { transform(cuda_backend{stream}, items.data(), items.data(), 3, negate{}); };
  negate_items();

  // Only work on the captured stream enters the graph.
  check_cuda(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  EXPECT_NO_THROW(negate_items());
  cudaGraph_t graph = nullptr;
  check_cuda(cudaStreamEndCapture(stream.get(), &graph));
  std::size_t nodes = 0;
  check_cuda(cudaGraphGetNodes(graph, nullptr, &nodes));
  check_cuda(cudaGraphDestroy(graph));

  EXPECT_EQ(nodes, 1U);
  EXPECT_TRUE(same_items(items.read(), {-1, -2, -3}));
}

TEST_F(CudaTypes, ACapturedCallTakesMemoryThatItsGraphAllocates) {
  const cuda_backend gpu(cudaStreamPerThread);
  const buffer items{2, 0, 2};
  const buffer out{-1, -1, -1};
  const auto graph = capture_graph(gpu.stream(), [&] {
    int* places = nullptr;
    must(cudaMallocAsync(&places, 3 * sizeof(int), gpu.stream()));
    lanefold::copy(gpu, items.data(), places, 3);
    lanefold::scatter(gpu, places, counting_iterator(7), out.data(), 3);
    must(cudaFreeAsync(places, gpu.stream()));
  });
  must(cudaGraphLaunch(graph.get(), gpu.stream()));
  EXPECT_TRUE(same_items(out.read(), {8, -1, 9}));
}

// In 16 bits, a sum of ones would stop growing at 2048 or at 256.
template <class Narrow>
void expect_sums_in_float(std::int64_t ones) {
  const buffer items(std::vector<Narrow>(ones, Narrow(1.0F)));
  inclusive_scan(cuda_backend{}, items.data(), items.data(), ones);
  const std::vector<Narrow> sums = items.read();
  const auto found = [&](std::int64_t index) { return static_cast<float>(sums[index]); };
  const auto rounded_once = [](std::int64_t index) {
    return static_cast<float>(Narrow(static_cast<float>(index + 1)));
  };
  EXPECT_TRUE(same_items(tabulate(ones, found), tabulate(ones, rounded_once)));
}

TEST_F(CudaTypes, HalfAccumulatesInFloat) { expect_sums_in_float<__half>(40'000); }
TEST_F(CudaTypes, BrainFloatAccumulatesInFloat) { expect_sums_in_float<__nv_bfloat16>(40'000); }

TEST_F(CudaTypes, ComplexNumbersMultiply) {
  using complex = cuda::std::complex<float>;
  const complex powers_of_i[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  const buffer items(std::vector(count, powers_of_i[1]));
  inclusive_scan(cuda_backend{}, items.data(), items.data(), count, cuda::std::multiplies<>{});
  const auto power = [&](std::int64_t index) { return powers_of_i[(index + 1) % 4]; };
  EXPECT_TRUE(same_items(items.read(), tabulate(count, power)));
}

TEST_F(CudaTypes, TuplesAreItemsAndConvertFromAZip) {
  using sums = cuda::std::tuple<int, double>;
  const auto out = buffer<sums>::unwritten(count);
  const auto integers = buffer<int>::unwritten(1);
  const auto reals = buffer<double>::unwritten(1);
  transform(cuda_backend{}, zip_iterator(constant_iterator(2), counting_iterator(0.5)), out.data(), count,
            identity{});
  reduce(cuda_backend{}, out.data(), zip_iterator(integers.data(), reals.data()), count);
  EXPECT_EQ(integers.read().front(), 2 * count);
  EXPECT_EQ(reals.read().front(), 0.5 * count * count);
}

// nvcc allows no device lambda in a private member function, which a test's body is.
void scan_with_device_lambda(affine* maps) {
  const auto composed = [] __device__(affine left, affine right) { return compose{}(left, right); };
  inclusive_scan(cuda_backend{}, maps, maps, count, composed);
}

void scale_and_shift_with_device_lambdas(const int* in, int* out, int scale, int shift) {
  const auto scaled = [scale] __device__(int item) -> int { return scale * item; };
  const auto sum = [] __host__ __device__(int left, int right) { return left + right; };
  const auto shifted = [shift] __device__(int item) { return item + shift; };
  transform(cuda_backend{}, transform_iterator(in, scaled), in, transform_output_iterator(out, shifted), 3,
            sum);
}

void sum_with_declared_results(const std::uint8_t* in, std::int64_t* sums) {
  using wide = std::int64_t;
  reduce(cuda_backend{}, in, sums, 300, [] __device__(wide a, wide b) -> wide { return a + b; });
  reduce(cuda_backend{}, in, sums + 1, 300, [] __host__ __device__(wide a, wide b) { return a + b; });
}

TEST_F(CudaTypes, ALambdaDeclaresItsAccumulatorToBothOfNvccsPasses) {
  const buffer ones(std::vector<std::uint8_t>(300, 1));
  const auto sums = buffer<std::int64_t>::unwritten(2);
  sum_with_declared_results(ones.data(), sums.data());
  EXPECT_TRUE(same_items(sums.read(), {300, 300}));
}

TEST_F(CudaTypes, TheStandardLibrarysPairsAreItems) {
  const buffer fields{3, 0, 1, 2, 1, 1};
  auto* const pairs = reinterpret_cast<std::pair<int, int>*>(fields.data());
  reduce(cuda_backend{}, pairs, pairs, 3, minimum{});
  EXPECT_TRUE(same_items(fields.read(), {1, 1, 1, 2, 1, 1}));
  inclusive_scan(cuda_backend{}, pairs, pairs, 3);
  EXPECT_TRUE(same_items(fields.read(), {1, 1, 2, 3, 3, 4}));
}

TEST_F(CudaTypes, ADeviceLambdaIsAnOperator) {
  const std::vector<affine> maps = random_maps(count);
  const buffer items(maps);
  scan_with_device_lambda(items.data());
  EXPECT_TRUE(same_items(items.read(), serial_scan(maps, compose{})));
}

TEST_F(CudaTypes, DeviceLambdasCarryTheirCapturesInIterators) {
  const buffer in{1, 2, 3};
  const auto out = buffer<int>::unwritten(3);
  scale_and_shift_with_device_lambdas(in.data(), out.data(), 10, 100);
  EXPECT_TRUE(same_items(out.read(), {111, 122, 133}));
}

struct counting_resource {
  void* take(cuda::stream_ref stream, std::size_t bytes) {
    void* memory = nullptr;
    cudaMallocAsync(&memory, bytes, stream.get());
    ++taken;
    return memory;
  }

  void give_back(cuda::stream_ref stream, void* memory) {
    cudaFreeAsync(memory, stream.get());
    ++returned;
  }

  int taken = 0;
  int returned = 0;
};

struct newer_resource : counting_resource {
  void* allocate(cuda::stream_ref stream, std::size_t bytes, std::size_t) { return take(stream, bytes); }
  void deallocate(cuda::stream_ref stream, void* memory, std::size_t, std::size_t) {
    give_back(stream, memory);
  }
};

struct older_resource : counting_resource {
  void* allocate_async(std::size_t bytes, std::size_t, cuda::stream_ref stream) {
    return take(stream, bytes);
  }
  void deallocate_async(void* memory, std::size_t, std::size_t, cuda::stream_ref stream) {
    give_back(stream, memory);
  }
};

static_assert(!std::is_constructible_v<cuda_backend, cudaStream_t, newer_resource>, "it would dangle");

template <class Resource>
void expect_scratch_from_resource() {
  Resource resource;
  const cuda_backend gpu(cudaStreamPerThread, resource);
  const buffer<std::int64_t> sum{0};
  const auto add_up = [&] { lanefold::reduce(gpu, counting_iterator<std::int64_t>(0), sum.data(), 1 << 20); };
  add_up();
  EXPECT_EQ(sum.read().front(), (std::int64_t{1} << 39) - (1 << 19));

  // A graph owns its scratch.
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal), cudaSuccess);
  add_up();
  EXPECT_EQ(cudaStreamEndCapture(cudaStreamPerThread, &graph), cudaSuccess);
  cudaGraphDestroy(graph);
  EXPECT_EQ(resource.taken, 1);
  EXPECT_EQ(resource.returned, 1);
}

TEST_F(CudaTypes, AMemoryResourceOfEitherGenerationGivesTheScratch) {
  expect_scratch_from_resource<newer_resource>();
  expect_scratch_from_resource<older_resource>();
}

}  // namespace
}  // namespace lanefold::test
