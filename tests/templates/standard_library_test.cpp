// Our iterators under the standard library's concepts and algorithms. No back end takes part.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <list>
#include <numeric>
#include <ranges>
#include <vector>

#include <lanefold/iterators.hpp>

#include "support/items.hpp"

namespace lanefold::test {
namespace {

using testing::ElementsAre;

struct times {
  int factor = 1;
  int operator()(int value) const { return value * factor; }
};

using pair_zip = zip_iterator<int*, double*>;

static_assert(std::random_access_iterator<counting_iterator<int>>);
static_assert(std::random_access_iterator<counting_iterator<float>>);
static_assert(std::random_access_iterator<constant_iterator<affine>>);
static_assert(std::random_access_iterator<cache_modified_iterator<int, load_hint::streaming>>);
static_assert(std::random_access_iterator<transform_iterator<const int*, times>>);
static_assert(std::random_access_iterator<permutation_iterator<int*, const short*>>);
static_assert(std::random_access_iterator<strided_iterator<int*>>);
static_assert(std::random_access_iterator<reverse_iterator<int*>>);
static_assert(std::random_access_iterator<pair_zip>);
static_assert(std::random_access_iterator<reverse_iterator<zip_iterator<pair_zip, counting_iterator<int>>>>);

static_assert(std::output_iterator<discard_iterator, affine>);
static_assert(std::output_iterator<transform_output_iterator<int*, times>, int>);
static_assert(std::output_iterator<pair_zip, tuple<int, double>>);
static_assert(std::sortable<reverse_iterator<strided_iterator<int*>>>);
static_assert(std::sortable<permutation_iterator<int*, const short*>>);
static_assert(!std::output_iterator<counting_iterator<int>, int>);
static_assert(!std::output_iterator<reverse_iterator<const int*>, int>);

// Kernels get their iterators as bytes.
static_assert(std::is_trivially_copyable_v<reverse_iterator<transform_iterator<pair_zip, identity>>>);

// Walks `first` in every way that a random-access iterator can be walked.
template <class Iterator>
void expect_random_access(Iterator first, const std::vector<std::iter_value_t<Iterator>>& items) {
  using item = std::iter_value_t<Iterator>;
  const std::int64_t count = std::ssize(items);
  const Iterator last = first + count;
  EXPECT_TRUE(std::vector<item>(first, last) == items);
  EXPECT_TRUE(std::vector<item>(std::make_reverse_iterator(last), std::make_reverse_iterator(first)) ==
              reversed(items));
  EXPECT_EQ(last - first, count);
  EXPECT_EQ(first - last, -count);
  EXPECT_TRUE(count + first == last && last - count == first && first != last);
  EXPECT_TRUE(first < last && last > first && first <= first && last >= last && !(last < first));

  Iterator walker = first;
  EXPECT_TRUE(walker++ == first);
  EXPECT_TRUE(walker-- == first + 1);
  EXPECT_TRUE(walker == first);
  walker = last;
  EXPECT_TRUE(item(walker[-1]) == items.back());
}

TEST(RandomAccess, Generators) {
  expect_random_access(counting_iterator(-1), {-1, 0, 1});
  expect_random_access(counting_iterator<std::uint8_t>(254), {254, 255, 0, 1});
  expect_random_access(counting_iterator(0.5), {0.5, 1.5});
  expect_random_access(constant_iterator(7), {7, 7, 7});
  EXPECT_EQ(counting_iterator(10) - counting_iterator(3), 7);
}

TEST(RandomAccess, Adaptors) {
  const std::vector<int> items{1, 2, 3, 4, 5};
  const std::vector<short> indices{4, 0, 0};
  expect_random_access(cache_modified<load_hint::read_only>(items.data()), items);
  expect_random_access(transform_iterator(items.begin(), times{3}), {3, 6, 9, 12, 15});
  expect_random_access(permutation_iterator(items.begin(), indices.begin()), {5, 1, 1});
  expect_random_access(reverse_iterator(items.end()), reversed(items));
  expect_random_access(reverse_iterator(reverse_iterator(items.end()) + 5), items);
  expect_random_access(strided_iterator(items.data(), 2), {1, 3, 5});
  expect_random_access(strided_iterator(items.data() + 4, -3), {5, 2});
  expect_random_access(strided_iterator(items.data(), 0), {1, 1, 1});
  expect_random_access(zip_iterator(items.data(), counting_iterator(8L)), {{1, 8L}, {2, 9L}});
}

TEST(RandomAccess, AnIteratorThatHoldsACapturingLambdaCanBeAssigned) {
  const auto shifted_by = [](int shift) {
    return transform_iterator(counting_iterator(0), [shift](int index) { return index + shift; });
  };
  auto iterator = shifted_by(10);
  iterator = shifted_by(20);
  expect_random_access(iterator, {20, 21, 22});
}

TEST(StandardAlgorithms, SortMovesEveryPartOfAZip) {
  std::vector<std::int16_t> keys = random_integers<std::int16_t>(200);
  std::vector<int> payloads(keys.begin(), keys.end());
  const zip_iterator first(keys.data(), payloads.data());
  std::sort(first, first + 200);
  EXPECT_TRUE(std::ranges::is_sorted(keys));
  EXPECT_TRUE(std::ranges::equal(keys, payloads));
  EXPECT_TRUE(std::ranges::is_permutation(keys, random_integers<std::int16_t>(200)));
}

TEST(StandardAlgorithms, RangesSortThroughNestedAdaptors) {
  std::vector<int> items{1, 0, 3, 0, 2};
  const reverse_iterator first(strided_iterator(items.data(), 2) + 3);
  std::ranges::sort(first, first + 3);
  EXPECT_THAT(items, ElementsAre(3, 0, 2, 0, 1));
}

TEST(StandardAlgorithms, BinarySearchOverAFunction) {
  const transform_iterator squares(counting_iterator<std::int64_t>(0), [](std::int64_t x) { return x * x; });
  EXPECT_EQ(std::lower_bound(squares, squares + 3'000'000'000, 6'250'000'000'000'000'000) - squares,
            2'500'000'000);
}

TEST(StandardAlgorithms, WriteThroughOutputs) {
  const std::list<int> source{1, 2, 3};
  const std::vector<int> places{2, 0, 1};
  std::vector<int> target(3);
  std::ranges::copy(source,
                    transform_output_iterator(permutation_iterator(target.data(), places.data()), times{10}));
  EXPECT_THAT(target, ElementsAre(20, 30, 10));

  const discard_iterator counter;
  EXPECT_EQ(std::copy_if(source.begin(), source.end(), counter, [](int x) { return x > 1; }) - counter, 2);
}

TEST(StandardAlgorithms, ZipItemsAreRecords) {
  std::vector<std::uint32_t> scales{2, 3, 1};
  std::vector<std::uint64_t> shifts{1, 0, 4};
  const zip_iterator maps(scales.data(), shifts.data());
  EXPECT_EQ(std::accumulate(maps, maps + 3, affine{1, 0}, compose{}), (affine{6, 7}));

  maps[0] = affine{8, 9};
  for (auto [scale, shift] : std::ranges::subrange(maps, maps + 3)) shift += scale;
  EXPECT_THAT(shifts, ElementsAre(17, 3, 5));
}

TEST(StandardLibrary, ArrowReachesAMember) {
  std::vector<affine> maps{{1, 2}, {3, 4}};
  EXPECT_EQ(reverse_iterator(maps.data() + 2)->shift, 4U);
}

TEST(StandardLibrary, RangesTakeALambdaThatCaptures) {
  const int factor = static_cast<int>(std::vector{1, 2, 3}.size());
  const transform_iterator scaled(counting_iterator(1), [factor](int value) { return value * factor; });
  std::vector<int> copied(2);
  std::ranges::copy(scaled, scaled + 2, copied.begin());
  EXPECT_THAT(copied, ElementsAre(3, 6));
}

}  // namespace
}  // namespace lanefold::test
