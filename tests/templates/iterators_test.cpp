// Each iterator in our algorithms. iterator_trees_test.cpp nests them.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

template <class T, class In>
std::vector<T> copied_from(In in, std::int64_t count) {
  const auto out = buffer<T>::unwritten(count);
  lanefold::transform(backend(), in, out.data(), count, identity{});
  return out.read();
}

template <class T, class In>
std::vector<T> sums_of(In in, std::int64_t count) {
  const auto out = buffer<T>::unwritten(count);
  lanefold::inclusive_scan(backend(), in, out.data(), count);
  return out.read();
}

struct scale_by {
  float factor;
  LANEFOLD_HOST_DEVICE float operator()(int value) const { return factor * static_cast<float>(value); }
};

// Its call operator is not const.
struct answer {
  LANEFOLD_HOST_DEVICE int operator()() { return 42; }  // NOLINT(readability-make-member-function-const)
};

struct weighted_sum {
  LANEFOLD_HOST_DEVICE double operator()(std::int8_t a, float b, std::int64_t c) const {
    return a + 10.0 * b + 100.0 * static_cast<double>(c);
  }
};

// nvcc allows a device lambda only in a function that can be named, which a test's body is not.
void sum_squares_with_lambdas(const int* in, int* out, std::int64_t count, int modulus) {
#if defined(__CUDACC__)
  const auto square = [] __device__(int x) -> int { return x * x; };
  const auto add = [modulus] __device__(int a, int b) { return (a + b) % modulus; };
#else
  const auto square = [](int x) { return x * x; };
  const auto add = [modulus](int a, int b) { return (a + b) % modulus; };
#endif
  lanefold::inclusive_scan(backend(), transform_iterator(in, square), out, count, add);
}

using Iterators = backend_test;

TEST_F(Iterators, CountingAndConstant) {
  const auto out = buffer<int>::unwritten(3);
  lanefold::transform(backend(), counting_iterator(0), counting_iterator(10), out.data(), 3, plus{});
  EXPECT_TRUE(holds(out, {10, 12, 14}));

  for (const std::int64_t count : border_counts(sizeof(std::int64_t))) {
    EXPECT_TRUE(
        same_items(sums_of<std::int64_t>(counting_iterator<std::int64_t>(0) + 1, count),
                   tabulate(count, [](std::int64_t index) { return (index + 1) * (index + 2) / 2; })));
    EXPECT_TRUE(same_items(copied_from<short>(constant_iterator(7), count), std::vector<short>(count, 7)));
  }
}

TEST_F(Iterators, APermutationGathersAndScatters) {
  const buffer<std::int8_t> indices{1, 0};
  const buffer<int> two{5, 6};
  const buffer<int> three{7, 8, 9};
  EXPECT_TRUE(same_items(copied_from<int>(permutation_iterator(two.data(), indices.data()), 2), {6, 5}));
  EXPECT_TRUE(same_items(copied_from<int>(permutation_iterator(three.data(), indices.data()), 2), {8, 7}));

  lanefold::transform(backend(), two.data(), permutation_iterator(three.data(), indices.data()), 2,
                      identity{});
  EXPECT_TRUE(holds(three, {6, 5, 9}));
}

TEST_F(Iterators, StridesMayBePositiveNegativeOrZero) {
  const buffer<int> items{0, 1, 2, 3, 4, 5};
  EXPECT_TRUE(same_items(sums_of<int>(strided_iterator(items.data(), 2), 3), {0, 2, 6}));
  EXPECT_TRUE(same_items(sums_of<int>(strided_iterator(items.data() + 3, -1), 4), {3, 5, 6, 6}));
  EXPECT_TRUE(same_items(sums_of<int>(strided_iterator(items.data() + 5, 0), 3), {5, 10, 15}));
}

TEST_F(Iterators, ARecurrenceRunsForwardsAndBackwardsOverZips) {
  const auto recurrences = [](const std::vector<affine>& maps, bool backwards) {
    const std::int64_t count = std::ssize(maps);
    const buffer scales(tabulate(count, [&](std::int64_t index) { return maps[index].scale; }), 1);
    const buffer shifts(tabulate(count, [&](std::int64_t index) { return maps[index].shift; }), 2);
    const zip_iterator in(scales.data(), shifts.data());
    const zip_iterator out(discard_iterator(), shifts.data());
    if (backwards) {
      lanefold::inclusive_scan(backend(), reverse_iterator(in + count), reverse_iterator(out + count), count,
                               compose{}, no_init, accumulator<affine>);
    } else {
      lanefold::inclusive_scan(backend(), in, out, count, compose{});
    }
    return shifts.read();
  };
  const std::vector<affine> few{{2, 1}, {3, 0}, {1, 4}, {2, 1}};
  EXPECT_TRUE(same_items(recurrences(few, false), {1, 3, 7, 15}));
  EXPECT_TRUE(same_items(recurrences(few, true), {31, 15, 5, 1}));

  for (const std::int64_t count : border_counts(sizeof(affine))) {
    const std::vector<affine> maps = random_maps(count);
    const std::vector<affine> prefixes = serial_scan(maps, compose{});
    const auto shifts = tabulate(count, [&](std::int64_t index) { return prefixes[index].shift; });
    EXPECT_TRUE(same_items(recurrences(maps, false), shifts));
    EXPECT_TRUE(same_items(recurrences(reversed(maps), true), reversed(shifts)));
  }
}

TEST_F(Iterators, AZipOfUnlikePartsSumsIntoAZip) {
  const buffer<int> counts{1, 2};
  const buffer<complex<float>> points{{1, 2}, {3, 4}};
  const auto count_sum = buffer<int>::unwritten(1);
  const auto point_sum = buffer<complex<float>>::unwritten(1);
  lanefold::reduce(backend(), zip_iterator(counts.data(), points.data()),
                   zip_iterator(count_sum.data(), point_sum.data()), 2);
  EXPECT_TRUE(holds(count_sum, {3}));
  EXPECT_TRUE(holds(point_sum, {{4, 6}}));
}

TEST_F(Iterators, RecordsConvertFieldByFieldAndNotByBytes) {
  const buffer<float> scales{2.0F, 3.0F};
  const buffer<std::uint8_t> shifts{4, 5};
  const buffer maps(copied_from<affine>(zip_iterator(scales.data(), shifts.data()), 2));
  EXPECT_TRUE(holds(maps, {{2, 4}, {3, 5}}));

  lanefold::transform(backend(), maps.data(), zip_iterator(shifts.data(), scales.data()), 2, identity{});
  EXPECT_TRUE(holds(shifts, {2, 3}));
  EXPECT_TRUE(holds(scales, {4.0F, 5.0F}));
}

TEST_F(Iterators, FunctorsKeepTheirState) {
  const buffer<int> items{2, 4, 6, 8};
  const auto sum = buffer<float>::unwritten(1);
  for (const float factor : {0.25F, 0.5F}) {
    lanefold::reduce(backend(), items.data(), transform_output_iterator(sum.data(), scale_by{factor}), 4);
    EXPECT_TRUE(holds(sum, {20 * factor}));
    EXPECT_EQ(copied_from<float>(transform_iterator(items.data(), scale_by{factor}), 4).back(), 8 * factor);
  }
}

TEST_F(Iterators, LoadHintsChangeNoResult) {
  const std::vector items = random_integers<short>(1000);
  const buffer in(items, 1);
  EXPECT_TRUE(same_items(copied_from<short>(cache_modified<load_hint::streaming>(in.data()), 1000), items));
  EXPECT_TRUE(same_items(copied_from<short>(cache_modified<load_hint::read_only>(in.data()), 1000), items));
  EXPECT_TRUE(same_items(copied_from<short>(cache_modified<load_hint::global_only>(in.data()), 1000), items));
}

TEST_F(Iterators, LambdasServeAsOperatorsAndFunctors) {
  const buffer<int> items{1, 2, 3, 4};
  sum_squares_with_lambdas(items.data(), items.data(), 4, 10);
  EXPECT_TRUE(holds(items, {1, 5, 4, 0}));
}

TEST_F(Iterators, TransformTakesAnyNumberOfInputs) {
  for (const std::int64_t count : border_counts(sizeof(int))) {
    const auto answers = buffer<int>::unwritten(count, 1);
    lanefold::transform(backend(), answers.data(), count, answer{});
    EXPECT_TRUE(holds(answers, std::vector(count, 42)));

    const std::vector bytes = random_integers<std::int8_t>(count);
    const buffer small(bytes, 5);
    const buffer halves(std::vector(count, 0.5F), 2);
    const auto out = buffer<double>::unwritten(count, 1);
    lanefold::transform(backend(), small.data(), halves.data(), counting_iterator(0L), out.data(), count,
                        weighted_sum{});
    EXPECT_TRUE(
        holds(out, tabulate(count, [&](std::int64_t at) { return weighted_sum{}(bytes[at], 0.5F, at); })));
  }
}

}  // namespace
}  // namespace lanefold::test
