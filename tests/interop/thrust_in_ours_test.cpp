// Thrust's iterators in our algorithms.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <functional>
#include <numeric>

#include "interop/fixture.hpp"

namespace lanefold::test {
namespace {

using ThrustInOurs = backend_test;

constexpr std::int64_t count = several_tiles;

struct product_of_pair {
  LANEFOLD_HOST_DEVICE int operator()(const thrust::tuple<int, int>& pair) const {
    return thrust::get<0>(pair) * thrust::get<1>(pair);
  }
};

// Thrust allows a call operator that is not const.
struct halve {
  LANEFOLD_HOST_DEVICE double operator()(int item) { return item / 2.0; }
};

struct shift_of {
  LANEFOLD_HOST_DEVICE std::uint32_t& operator()(affine* map) const { return map->shift; }
};

TEST_F(ThrustInOurs, VectorIteratorsServeEveryOperand) {
  const std::vector<int> items = small_integers(count);
  const std::vector<int> prefixes = serial_prefixes(items, std::plus{}, 7);
  on_each_backend([&](auto backend) {
    const thrust::device_vector<int> in(items.begin(), items.end());
    thrust::device_vector<int> out(count + 1, 7);
    exclusive_scan(backend, in.begin(), out.begin(), count, plus{}, future(out.cbegin()),
                   total(out.data() + count));

    std::vector<int> found(count + 1);
    thrust::copy(out.begin(), out.end(), found.begin());
    EXPECT_TRUE(same_items(found, prefixes));
  });
}

TEST_F(ThrustInOurs, ReverseIteratorsKeepOperandOrder) {
  const std::vector<affine> maps = random_maps(count);
  on_each_backend([&](auto backend) {
    const buffer in(maps, 1);
    const auto out = buffer<affine>::unwritten(count);
    inclusive_scan(backend, thrust::make_reverse_iterator(on_device(in) + count),
                   thrust::make_reverse_iterator(on_device(out) + count), count, compose{});
    EXPECT_TRUE(same_items(out.read(), reversed(serial_scan(reversed(maps), compose{}))));
  });
}

TEST_F(ThrustInOurs, FunctionsOverAZipGetThrustTuples) {
  const std::vector<int> left = small_integers(count, 1);
  const std::vector<int> right = small_integers(count, 2);
  on_each_backend([&](auto backend) {
    const buffer x(left, 1);
    const buffer y(right, 2);
    const auto dot = buffer<int>::unwritten(1);
    const auto pairs = thrust::make_zip_iterator(on_device(x), on_device(y));
    reduce(backend, thrust::make_transform_iterator(pairs, product_of_pair{}), on_device(dot), count);
    EXPECT_EQ(dot.read().front(), std::inner_product(left.begin(), left.end(), right.begin(), 0));
  });
}

TEST_F(ThrustInOurs, ZipsAreWrittenFieldByField) {
  const std::vector<int> items = small_integers(count);
  const std::vector<int> twos(count, 2);
  on_each_backend([&](auto backend) {
    const buffer in(items);
    const auto sums = buffer<int>::unwritten(count);
    const auto evens = buffer<double>::unwritten(count);
    const auto inputs =
        thrust::make_zip_iterator(on_device(in), thrust::make_constant_iterator(2), on_device(in));
    const auto outputs =
        thrust::make_zip_iterator(on_device(sums), on_device(evens), thrust::make_discard_iterator());
    inclusive_scan(backend, inputs, outputs, count);
    EXPECT_TRUE(same_items(sums.read(), serial_scan(items, std::plus{})));
    EXPECT_TRUE(same_items(evens.read(), without_first(serial_prefixes(twos, std::plus{}, 0.0))));
  });
}

TEST_F(ThrustInOurs, TransformIteratorsKeepTheirStatedValueType) {
  using truncated = thrust::transform_iterator<halve, thrust::counting_iterator<int>, int, int>;
  on_each_backend([&](auto backend) {
    const auto out = buffer<double>::unwritten(count);
    const auto counting = thrust::make_counting_iterator(5);
    transform(backend, thrust::make_transform_iterator(counting, halve{}), truncated(counting, halve{}),
              on_device(out), count, minus{});
    const auto fraction = [](std::int64_t index) { return index % 2 == 0 ? 0.5 : 0.0; };
    EXPECT_TRUE(same_items(out.read(), tabulate(count, fraction)));
  });
}

TEST_F(ThrustInOurs, TransformIteratorsThatGiveReferencesStayWritable) {
  on_each_backend([&](auto backend) {
    const buffer<affine> maps{{1, 0}, {2, 0}, {3, 0}};
    const buffer<affine*> addresses{maps.data() + 2, maps.data(), maps.data() + 1};
    const auto shifts = thrust::make_transform_iterator(addresses.data(), shift_of{});
    transform(backend, thrust::make_counting_iterator(10U), shifts, 3, identity{});
    EXPECT_TRUE(same_items(maps.read(), {{1, 11}, {2, 12}, {3, 10}}));
  });
}

TEST_F(ThrustInOurs, TheirsAndOursNestInEachOther) {
  const std::vector<int> items = small_integers(count);
  on_each_backend([&](auto backend) {
    const buffer in(items);
    const auto out = buffer<int>::unwritten(count);
    const auto doubled = transform_iterator(on_device(in), times{2});
    const auto backwards = thrust::make_reverse_iterator(doubled + count);
    transform(backend, transform_iterator(backwards, times{5}), reverse_iterator(on_device(out) + count),
              count, identity{});
    EXPECT_TRUE(
        same_items(out.read(), tabulate(count, [&](std::int64_t index) { return 10 * items[index]; })));
  });
}

TEST_F(ThrustInOurs, APermutationIsSeenThroughAsOursIs) {
  on_each_backend([&](auto backend) {
    const buffer values{10, 20, 30};
    const buffer others{1, 2, 3};
    const buffer indices{2, 0, 2, 2};
    const auto pairs = thrust::make_zip_iterator(on_device(values), on_device(others));
    const auto picked = thrust::make_permutation_iterator(on_device(values), on_device(indices));
    transform(backend, thrust::make_transform_iterator(picked, times{2}), picked, 4, identity{});
    EXPECT_TRUE(same_items(values.read(), {20, 20, 60}));
    EXPECT_THROW(transform(backend, picked, on_device(values), 3, identity{}), error);

    transform(backend, zip_iterator(counting_iterator(5), counting_iterator(50)),
              thrust::make_permutation_iterator(pairs, on_device(indices)), 4, identity{});
    EXPECT_TRUE(same_items(values.read(), {6, 20, 8}));
    EXPECT_TRUE(same_items(others.read(), {51, 2, 53}));
  });
}

TEST_F(ThrustInOurs, OtherIteratorsWorkAnItemAtATime) {
  on_each_backend([&](auto backend) {
    const buffer values{10, 20, 30};
    const buffer indices{2, 0, 0, 1};
    const auto out = buffer<int>::unwritten(4);
    inclusive_scan(backend, thrust::make_permutation_iterator(on_device(values), on_device(indices)),
                   thrust::make_transform_output_iterator(on_device(out), times{-1}), 4);
    EXPECT_TRUE(same_items(out.read(), {-30, -40, -50, -70}));
  });
}

#if THRUST_VERSION >= 300100
static_assert(detail::access::packets<zip_iterator<int*, cuda::constant_iterator<int>>>().length == 4);

TEST_F(ThrustInOurs, TheIteratorsOfLibcudacxxWorkToo) {
  const std::vector<int> items = small_integers(count);
  on_each_backend([&](auto backend) {
    const buffer in(items);
    const auto out = buffer<int>::unwritten(count);
    const cuda::permutation_iterator in_order(in.data(), cuda::counting_iterator(0));
    transform(backend, in_order, cuda::constant_iterator(2),
              cuda::transform_output_iterator(out.data(), times{5}), count, multiplies{});
    EXPECT_TRUE(
        same_items(out.read(), tabulate(count, [&](std::int64_t index) { return 10 * items[index]; })));
  });
}
#endif

struct double_first_into_second {
  LANEFOLD_HOST_DEVICE void operator()(thrust::tuple<int&, int&> fields) const {
    thrust::get<1>(fields) = 2 * thrust::get<0>(fields);
  }
};

TEST_F(ThrustInOurs, ForEachGivesTheReferencesOfTheirZip) {
  on_each_backend([&](auto backend) {
    const buffer in{1, 2, 3};
    const auto out = buffer<int>::unwritten(3);
    lanefold::for_each(backend, thrust::make_zip_iterator(on_device(in), on_device(out)), 3,
                       double_first_into_second{});
    EXPECT_TRUE(same_items(out.read(), {2, 4, 6}));
  });
}

TEST_F(ThrustInOurs, OverlapIsSeenThroughTheirIterators) {
  on_each_backend([&](auto backend) {
    const buffer items{1, 2, 3, 4};
    const auto backwards = thrust::make_reverse_iterator(on_device(items) + 4);
    EXPECT_THROW(inclusive_scan(backend, backwards, on_device(items), 4), error);
    EXPECT_TRUE(same_items(items.read(), {1, 2, 3, 4}));
  });
}

// nvcc compiles a call to the wrong side's function to nothing, so this matters most there.
TEST(ThrustOnTheHost, HostOnlyFunctionsAreCalled) {
  const thrust::host_vector<int> items(5, 2);
  int sum = 0;
  const auto triple = [](int item) { return 3 * item; };
  reduce(host_backend{}, thrust::make_transform_iterator(items.begin(), triple), &sum, 5);
  EXPECT_EQ(sum, 30);
}

}  // namespace
}  // namespace lanefold::test
