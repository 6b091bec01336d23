// The three kinds of init, a scan's total, and empty input.
#include <gtest/gtest.h>

#include <cstdint>
#include <set>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

constexpr affine first_map{3, 5};

std::set<std::int64_t> counts_from_zero() {
  std::set<std::int64_t> counts = border_counts(sizeof(affine));
  counts.insert(0);
  return counts;
}

// `init` stands for first_map.
template <class Init>
void expect_init_on_the_left(Init init) {
  for (const std::int64_t count : counts_from_zero()) {
    SCOPED_TRACE(count);
    const std::vector<affine> maps = random_maps(count);
    const std::vector<affine> prefixes = serial_prefixes(maps, compose{}, first_map);
    const buffer in(maps);
    const auto out = buffer<affine>::unwritten(count);
    const auto folds = buffer<affine>::unwritten(3);

    lanefold::inclusive_scan(backend(), in.data(), out.data(), count, compose{}, init, total(folds.data()));
    EXPECT_TRUE(holds(out, without_first(prefixes)));
    lanefold::exclusive_scan(backend(), in.data(), out.data(), count, compose{}, init,
                             total(folds.data() + 1));
    EXPECT_TRUE(holds(out, without_last(prefixes)));
    lanefold::reduce(backend(), in.data(), folds.data() + 2, count, compose{}, init);
    EXPECT_TRUE(holds(folds, std::vector(3, prefixes.back())));
  }
}

using Init = backend_test;

TEST_F(Init, AValueIsFoldedInOnceOnTheLeft) { expect_init_on_the_left(first_map); }

TEST_F(Init, AFutureIsFoldedInOnceOnTheLeft) {
  const buffer<affine> init{first_map};
  expect_init_on_the_left(future(init.data()));
}

TEST_F(Init, WithNoneTheTotalIsTheLastItem) {
  for (const std::int64_t count : counts_from_zero()) {
    if (count == 0) continue;  // That has no total.
    const std::vector<affine> maps = random_maps(count);
    const std::vector<affine> prefixes = serial_scan(maps, compose{});
    const buffer in(maps);
    const auto out = buffer<affine>::unwritten(count);
    const auto sum = buffer<affine>::unwritten(1);
    lanefold::inclusive_scan(backend(), in.data(), out.data(), count, compose{}, no_init, total(sum.data()));
    EXPECT_TRUE(holds(out, prefixes));
    EXPECT_TRUE(holds(sum, {prefixes.back()}));
  }
}

TEST_F(Init, SevenBeforeManyOnes) {
  constexpr int count = 100'000;
  const buffer ones(std::vector(count, 1));
  const buffer<int> seven{7};
  const auto expect_sums = [&](auto init) {
    const auto out = buffer<int>::unwritten(count);
    const auto sum = buffer<int>::unwritten(1);
    lanefold::inclusive_scan(backend(), ones.data(), out.data(), count, plus{}, init);
    lanefold::reduce(backend(), ones.data(), sum.data(), count, plus{}, init);
    EXPECT_TRUE(holds(out, tabulate(count, [](std::int64_t index) { return static_cast<int>(index) + 8; })));
    EXPECT_TRUE(holds(sum, {100'007}));
  };
  expect_sums(7);
  expect_sums(future(seven.data()));
}

TEST_F(Init, AFutureMayLieInTheOutput) {
  const std::int64_t count = many_tiles(sizeof(affine));
  const std::vector<affine> maps = random_maps(count);
  const std::vector<affine> prefixes = serial_prefixes(maps, compose{}, first_map);
  const buffer in(maps);
  const auto sum = buffer<affine>::unwritten(1);
  for (const std::int64_t place : {std::int64_t{0}, std::int64_t{70}, scan_tile(sizeof(affine)), count - 1}) {
    const buffer out(std::vector(count, first_map));
    lanefold::inclusive_scan(backend(), in.data(), out.data(), count, compose{}, future(out.data() + place),
                             total(sum.data()));
    EXPECT_TRUE(holds(out, without_first(prefixes))) << "init at " << place;
  }
  const buffer<affine> result{first_map};
  lanefold::reduce(backend(), in.data(), result.data(), count, compose{}, future(result.data()));
  EXPECT_TRUE(holds(result, {prefixes.back()}));
}

TEST_F(Init, OneItemCarriesAStreamOfChunks) {
  const std::int64_t chunk = 2 * scan_tile(sizeof(affine)) + 1;
  const std::vector<affine> maps = random_maps(4 * chunk);
  const std::vector<affine> prefixes = serial_prefixes(maps, compose{}, first_map);
  const buffer items(maps);
  const buffer<affine> carry{first_map};
  for (affine* first = items.data(); first != items.end(); first += chunk) {
    lanefold::inclusive_scan(backend(), first, first, chunk, compose{}, future(carry.data()),
                             total(carry.data()));
  }
  EXPECT_TRUE(holds(items, without_first(prefixes)));
  EXPECT_TRUE(holds(carry, {prefixes.back()}));
}

TEST_F(Init, NoItemsNeedNoPointers) {
  int* const null = nullptr;
  const auto sum = buffer<int>::unwritten(1);
  lanefold::inclusive_scan(backend(), null, null, 0);
  lanefold::transform(backend(), null, null, 0, identity{});
  lanefold::reduce(backend(), null, sum.data(), 0, plus{}, 7);
  EXPECT_TRUE(holds(sum, {7}));
}

}  // namespace
}  // namespace lanefold::test
