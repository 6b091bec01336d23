// CUB as a second oracle, and our iterators in its algorithms.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include <numeric>

#include "interop/fixture.hpp"

namespace lanefold::test {
namespace {

using Cub = backend_test;

constexpr std::int64_t counts[] = {1, 33, 3073, 11'265, several_tiles, 5'000'011};

// CUB is called twice: to ask for its scratch, then to run.
template <class Call>
void run_cub(Call call) {
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes));
  const owned_bytes scratch(allocate_bytes(bytes));
  check_cuda(call(scratch.get(), bytes));
  check_cuda(cudaDeviceSynchronize());
}

TEST_F(Cub, AgreesOnAScanWhoseOperandsDoNotCommute) {
  constexpr affine init{3, 5};
  for (const std::int64_t count : counts) {
    const buffer in(random_maps(count));
    const auto ours = buffer<affine>::unwritten(count);
    const auto theirs = buffer<affine>::unwritten(count);
    exclusive_scan(cuda_backend{}, in.data(), ours.data(), count, compose{}, init);
    run_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::ExclusiveScan(scratch, bytes, in.data(), theirs.data(), compose{}, init, count);
    });
    EXPECT_TRUE(same_items(ours.read(), theirs.read()));
  }
}

TEST_F(Cub, AgreesOnASumOfFloatsToWithinRounding) {
  for (const std::int64_t count : counts) {
    const buffer in(
        tabulate(count, [](std::int64_t index) { return 1 / static_cast<float>(1 + index % 1000); }));
    const auto sums = buffer<float>::unwritten(2);
    reduce(cuda_backend{}, in.data(), sums.data(), count);
    run_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(scratch, bytes, in.data(), sums.data() + 1, count);
    });
    const std::vector<float> found = sums.read();
    EXPECT_NEAR(found[0], found[1], 1e-5 * found[1]) << count << " items";
  }
}

TEST_F(Cub, ScansOurIteratorsAsWeDo) {
  for (const std::int64_t count : counts) {
    const buffer items(small_integers(count));
    const auto ours = buffer<int>::unwritten(count);
    const auto theirs = buffer<int>::unwritten(count);
    const transform_iterator in(reverse_iterator(cache_modified<load_hint::read_only>(items.data()) + count),
                                times{3});
    inclusive_scan(cuda_backend{}, in, reverse_iterator(ours.end()), count);
    run_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(scratch, bytes, in, reverse_iterator(theirs.end()), count);
    });
    EXPECT_TRUE(same_items(ours.read(), theirs.read()));
  }
}

TEST_F(Cub, ReducesOurZipWithOurOperator) {
  constexpr int count = 1000;
  const std::vector<int> items = small_integers(count);
  const buffer in(items);
  const auto sum = buffer<int>::unwritten(1);
  const auto index_sum = buffer<int>::unwritten(1);
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Reduce(scratch, bytes, zip_iterator(in.data(), counting_iterator(0)),
                                     zip_iterator(sum.data(), index_sum.data()), count, plus{}, tuple(0, 0));
  });
  EXPECT_EQ(sum.read().front(), std::reduce(items.begin(), items.end()));
  EXPECT_EQ(index_sum.read().front(), (count - 1) * count / 2);
}

}  // namespace
}  // namespace lanefold::test
