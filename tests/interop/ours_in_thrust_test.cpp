// Our iterators in Thrust's algorithms, which find the system without an execution policy.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

#include <functional>
#include <numeric>
#include <type_traits>

#include "interop/fixture.hpp"

namespace lanefold::test {
namespace {

template <class Iterator, class System>
constexpr bool belongs_to = std::is_same_v<typename thrust::iterator_system<Iterator>::type, System>;

using device_ints = thrust::device_ptr<int>;
using thrust::any_system_tag;
using thrust::device_system_tag;
using thrust::host_system_tag;

static_assert(belongs_to<counting_iterator<int>, any_system_tag>);
static_assert(belongs_to<discard_iterator, any_system_tag>);
static_assert(belongs_to<transform_iterator<constant_iterator<int>, times>, any_system_tag>);
static_assert(belongs_to<reverse_iterator<int*>, host_system_tag>);
static_assert(belongs_to<zip_iterator<int*, counting_iterator<int>>, host_system_tag>);
static_assert(belongs_to<strided_iterator<reverse_iterator<device_ints>>, device_system_tag>);
static_assert(belongs_to<transform_output_iterator<device_ints, times>, device_system_tag>);
static_assert(belongs_to<zip_iterator<counting_iterator<int>, int*, device_ints>, device_system_tag>);
static_assert(belongs_to<permutation_iterator<device_ints, counting_iterator<int>>, device_system_tag>);
static_assert(belongs_to<cache_modified_iterator<int, load_hint::streaming>, device_system_tag>);
static_assert(
    belongs_to<thrust::transform_iterator<times, reverse_iterator<device_ints>>, device_system_tag>);

using OursInThrust = backend_test;

struct first_less_second {
  LANEFOLD_HOST_DEVICE int operator()(tuple<int, int> pair) const { return get<0>(pair) - get<1>(pair); }
};

TEST_F(OursInThrust, ReduceReadsATransformOfAZip) {
  const std::vector<int> items = small_integers(1000);
  const buffer in(items);
  const transform_iterator first(zip_iterator(on_device(in), counting_iterator(0)), first_less_second{});
  EXPECT_EQ(thrust::reduce(first, first + 1000), std::reduce(items.begin(), items.end()) - 999 * 1000 / 2);
}

TEST_F(OursInThrust, ScanGathersAndWritesBackwards) {
  const buffer values{10, 20, 30};
  const buffer indices{2, 0, 0, 1};
  const auto out = buffer<int>::unwritten(4);
  const permutation_iterator gathered(on_device(values), on_device(indices));
  thrust::inclusive_scan(gathered, gathered + 4, reverse_iterator(on_device(out) + 4));
  EXPECT_TRUE(same_items(out.read(), {70, 50, 40, 30}));
}

TEST_F(OursInThrust, TransformWritesThroughAStride) {
  const buffer in{1, 2, 3};
  const buffer out{0, 0, 0, 0, 0};
  const auto hinted = cache_modified<load_hint::streaming>(in.data());
  thrust::transform(hinted, hinted + 3, constant_iterator(4), strided_iterator(on_device(out), 2), plus{});
  EXPECT_TRUE(same_items(out.read(), {5, 0, 6, 0, 7}));
}

TEST_F(OursInThrust, CopyWritesThroughAnOutputFunction) {
  const auto out = buffer<int>::unwritten(3);
  thrust::copy(counting_iterator(1), counting_iterator(4),
               transform_output_iterator(on_device(out), times{10}));
  EXPECT_TRUE(same_items(out.read(), {10, 20, 30}));
}

TEST_F(OursInThrust, CopyWritesEachPartOfAZip) {
  const buffer in{7, 8, 9};
  const auto items = buffer<double>::unwritten(3);
  const auto indices = buffer<int>::unwritten(3);
  const zip_iterator numbered(on_device(in), counting_iterator(1));
  thrust::copy(numbered, numbered + 3, zip_iterator(on_device(items), on_device(indices)));
  EXPECT_TRUE(same_items(items.read(), {7.0, 8.0, 9.0}));
  EXPECT_TRUE(same_items(indices.read(), {1, 2, 3}));
}

TEST_F(OursInThrust, ReverseSwapsTheRecordsOfAZipOfRawPointers) {
  const buffer keys{1, 2, 3};
  const buffer values{1.5, 2.5, 3.5};
  const zip_iterator records(keys.data(), values.data());
  thrust::reverse(thrust::device, records, records + 3);
  EXPECT_TRUE(same_items(keys.read(), {3, 2, 1}));
  EXPECT_TRUE(same_items(values.read(), {3.5, 2.5, 1.5}));
}

TEST_F(OursInThrust, CopyIfCountsIntoADiscardIterator) {
  const buffer flags{1, 0, 1, 1, 0};
  const counting_iterator indices(0);
  const discard_iterator nowhere;
  EXPECT_EQ(thrust::copy_if(indices, indices + 5, on_device(flags), nowhere, times{1}) - nowhere, 3);
}

TEST(ThrustOnTheHost, ReadsOurIteratorsOverHostMemory) {
  const std::vector<int> items{1, 2, 3};
  const transform_iterator doubled(items.data(), times{2});
  EXPECT_EQ(thrust::reduce(doubled, doubled + 3), 12);
}

}  // namespace
}  // namespace lanefold::test
