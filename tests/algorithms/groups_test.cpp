// Folds of groups: by indices, by keys and by bins.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include <lanefold/groups.hpp>

#include "support/bad_data.hpp"
#include "support/checks.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Groups = backend_test;
using LargeGroups = backend_test;
using LongGroups = backend_test;
using GroupsBadData = backend_test;

constexpr float group_infinity = std::numeric_limits<float>::infinity();
constexpr float group_nan = std::numeric_limits<float>::quiet_NaN();

struct group_shape {
  std::int64_t count;
  int size;
  bool is_skewed = false;  // Then half of the items are in one group.

  [[nodiscard]] std::vector<int> indices() const {
    return tabulate(count, [&](std::int64_t index) {
      const std::uint64_t bits = scramble(index);
      return is_skewed && bits >> 63 == 0 ? size / 3 : static_cast<int>(bits % size);
    });
  }

  friend std::ostream& operator<<(std::ostream& out, const group_shape& shape) {
    return out << shape.count << " items in " << shape.size << " groups";
  }
};

// One bucket of sums with and without copies, several buckets, and one of those in several shares.
const group_shape sum_shapes[] = {{0, 3},       {0, 5000},           {1, 1},       {9000, 100},
                                  {9000, 4096}, {70000, 4097, true}, {9000, 30000}};

std::vector<float> sums_by(const std::vector<int>& indices, const std::vector<float>& items, int size,
                           int offset = 0) {
  const buffer where(indices, offset);
  const buffer in(items, 2 * offset);
  const auto out = buffer<float>::unwritten(size);
  with_exact_scratch([&](auto on, scratch memory) {
    lanefold::scatter_reduce(on, where.data(), in.data(), out.data(), size, in.size(), plus{}, no_init,
                             memory);
  });
  return out.read();
}

TEST_F(Groups, FoldsEachIndexInInputOrder) {
  for (const group_shape shape : {group_shape{0, 3}, {700, 1}, {700, 2000}, {12000, 300, true}}) {
    SCOPED_TRACE(shape);
    const std::vector<int> indices = shape.indices();
    const std::vector<affine> maps = random_maps(shape.count);
    std::vector<affine> expected = random_maps(shape.size, 1);
    const buffer where(indices, 1);
    const buffer in(maps);
    const buffer inits(expected);
    for (std::size_t at = 0; at < maps.size(); ++at)
      expected[indices[at]] = compose{}(expected[indices[at]], maps[at]);

    const auto out = buffer<affine>::unwritten(shape.size);
    with_exact_scratch([&](auto on, scratch memory) {
      lanefold::scatter_reduce(on, where.data(), in.data(), out.data(), shape.size, shape.count, compose{},
                               per_segment(inits.data()), memory);
    });
    EXPECT_TRUE(holds(out, expected));
  }
}

// Each group has a scale of its own, and items that cancel. Their sums are exact in double precision.
TEST_F(Groups, RoundsEachSumOnceWhateverItsScale) {
  for (const group_shape& shape : sum_shapes) {
    SCOPED_TRACE(shape);
    const std::vector<int> indices = shape.indices();
    std::vector<double> exact(shape.size);
    const std::vector<float> items = tabulate(shape.count, [&](std::int64_t index) {
      const auto significand = static_cast<float>(static_cast<int>(scramble(~index)) >> 8);
      const float item = std::ldexp(significand, indices[index] % 7 * 39 - 149 + static_cast<int>(index % 9));
      exact[indices[index]] += item;
      return item;
    });
    EXPECT_TRUE(
        same_items(sums_by(indices, items, shape.size), std::vector<float>(exact.begin(), exact.end())));
  }
}

// Only the items that no sample takes are large, so they lie at the top of their window.
TEST_F(Groups, SumsCarryBeyondSixtyFourBits) {
  const auto items = tabulate(8192, [](std::int64_t at) {
    return at % 32 == 0 ? 1.0F : at % 2 == 0 ? 63.0F : -63.0F;
  });
  const auto indices = tabulate(8192, [](std::int64_t at) { return static_cast<int>(at % 2); });
  EXPECT_TRUE(same_items(sums_by(indices, items, 2), std::vector{256 + 3840 * 63.0F, 4096 * -63.0F}));
}

TEST_F(Groups, SumsHaveTheSameBitsWhereverTheyLie) {
  const std::vector<int> indices = group_shape{9000, 5}.indices();
  // Only what the larger items' roundings leave of the smaller ones remains.
  const std::vector<float> items = tabulate(9000, [](std::int64_t index) {
    return std::ldexp(static_cast<float>(static_cast<int>(scramble(~index))),
                      static_cast<int>(index % 80) - 60);
  });
  EXPECT_TRUE(same_items(sums_by(indices, items, 5, 1), sums_by(indices, items, 5)));
}

TEST_F(Groups, InfinitiesAndNaNsStayInTheirGroups) {
  constexpr float largest = std::numeric_limits<float>::max();
  for (const int size : {7, 5000}) {
    const std::vector<float> sums =
        sums_by({0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 5, 6},
                {group_infinity, 1, 1, -group_infinity, group_infinity, -group_infinity, -group_nan, 1,
                 largest, largest, largest, largest, -largest, 1e-45F},
                size);
    EXPECT_EQ(sums[0], group_infinity);
    EXPECT_EQ(sums[1], -group_infinity);
    EXPECT_TRUE(std::isnan(sums[2]) && std::isnan(sums[3]));
    EXPECT_EQ(sums[4], group_infinity);
    EXPECT_EQ(sums[5], largest);
    EXPECT_EQ(std::bit_cast<int>(sums[6]), 1);
  }
}

TEST_F(Groups, SumsIntegersFromTheirInit) {
  for (const group_shape shape : {group_shape{5000, 10}, {5000, 9000, true}}) {
    const std::vector<int> indices = shape.indices();
    const auto items = random_integers<std::uint64_t>(shape.count);
    std::vector<std::uint64_t> expected(shape.size, 7);
    for (std::size_t at = 0; at < items.size(); ++at) expected[indices[at]] += items[at];
    const buffer where(indices);
    const buffer in(items);
    const auto out = buffer<std::uint64_t>::unwritten(shape.size);
    lanefold::scatter_reduce(backend(), where.data(), in.data(), out.data(), shape.size, shape.count, plus{},
                             7);
    EXPECT_TRUE(holds(out, expected));
  }
}

// The indices and items differ in width, and the last tile ends after each number of rows of packets.
TEST_F(Groups, SumsWideItemsInATileThatIsNotFull) {
  for (const std::int64_t count : {1500, 3000, 4090}) {
    SCOPED_TRACE(count);
    const std::vector<int> indices = group_shape{count, 9000}.indices();
    std::vector<std::uint64_t> expected(9000, 7);
    for (const int index : indices) ++expected[index];
    const buffer where(indices);
    const buffer ones(std::vector<std::uint64_t>(count, 1));
    const auto out = buffer<std::uint64_t>::unwritten(9000);
    lanefold::scatter_reduce(backend(), where.data(), ones.data(), out.data(), 9000, count, plus{}, 7);
    EXPECT_TRUE(holds(out, expected));
  }
}

// The simulator would take minutes over so many blocks.
#if !defined(LANEFOLD_TEST_SIMULATOR)
// More groups than one round has, and shares of over a thousand tiles.
TEST_F(LargeGroups, CountsTheItemsOfMillionsOfGroups) {
  for (const group_shape shape : {group_shape{100'000, (1 << 24) + 5000}, {9'000'001, 3'000'000}}) {
    SCOPED_TRACE(shape);
    const std::vector<int> indices = shape.indices();
    std::vector<float> expected(shape.size);
    for (const int index : indices) ++expected[index];
    EXPECT_TRUE(same_items(sums_by(indices, std::vector<float>(shape.count, 1), shape.size), expected));
  }
}
#endif

// The outputs are just long enough.
template <class Key, class T, class Op>
void expect_groups(const std::vector<Key>& keys, const std::vector<T>& items, Op op, T init) {
  std::map<Key, T> groups;
  for (std::size_t at = 0; at < items.size(); ++at) {
    T& fold = groups.try_emplace(keys[at], init).first->second;
    fold = op(fold, items[at]);
  }
  std::vector<Key> distinct;
  std::vector<T> folds;
  for (const auto& [key, fold] : groups) {
    distinct.push_back(key);
    folds.push_back(fold);
  }

  const buffer by(keys, 1);
  const buffer in(items);
  const auto out_keys = buffer<Key>::unwritten(std::ssize(folds));
  const auto out = buffer<T>::unwritten(std::ssize(folds));
  const auto out_count = buffer<int>::unwritten(1);
  with_exact_scratch([&](auto on, scratch memory) {
    lanefold::group_by(on, by.data(), in.data(), out_keys.data(), out.data(), out_count.data(), in.size(), op,
                       init, memory);
  });
  EXPECT_TRUE(holds(out_keys, distinct));
  EXPECT_TRUE(holds(out, folds));
  EXPECT_TRUE(holds(out_count, {static_cast<int>(folds.size())}));
}

TEST_F(Groups, GroupsByKeysInInputOrder) {
  for (const group_shape shape : {group_shape{0, 1}, {700, 1}, {12000, 300, true}}) {
    SCOPED_TRACE(shape);
    const std::vector<int> indices = shape.indices();
    const auto keys =
        tabulate(shape.count, [&](std::int64_t at) { return static_cast<float>(indices[at] - 99); });
    expect_groups(keys, random_maps(shape.count), compose{}, affine{7, 2});
  }
}

// Many keys sum to zero, and still have a group.
template <class Key>
void expect_key_sums(const std::vector<Key>& keys) {
  const auto item_at = [](std::int64_t at) { return static_cast<float>(at % 3 - 1); };
  expect_groups(keys, tabulate(std::ssize(keys), item_at), plus{}, 0.5F);
}

// With the last key, the others no longer lie close together.
TEST_F(Groups, SumsByKeysWhetherOrNotTheyLieClose) {
  for (const auto& [size, last] : {std::pair{50, 0}, {4000, 0}, {50, std::numeric_limits<int>::min()}}) {
    SCOPED_TRACE(size);
    std::vector<int> keys = group_shape{17'000, size, true}.indices();
    for (int& key : keys) key = 2 * key - 30;
    keys.back() = last;
    expect_key_sums(keys);
  }
  expect_groups<int, float>({3, 1, 3}, {1, 2, 4}, plus{}, 0.5F);
}

template <class Key>
std::vector<Key> far_keys_of(const group_shape& shape) {
  const std::vector<int> indices = shape.indices();
  return tabulate(shape.count, [&](std::int64_t at) { return static_cast<Key>(scramble(indices[at])); });
}

// A table that is as full as it may be, one that overflows, and one of several parts with many keys.
TEST_F(Groups, SumsByKeysThatLieFarApart) {
  for (const group_shape shape : {group_shape{17'000, 2048}, {17'000, 9000}, {270'001, 3000, true}}) {
    SCOPED_TRACE(shape);
    expect_key_sums(far_keys_of<int>(shape));
  }
}

TEST_F(LongGroups, SumsByWideKeysThatLieFarApart) {
  for (const group_shape shape : {group_shape{270'000, 900}, {1'200'000, 17'000}, {600'000, 12'000, true}}) {
    SCOPED_TRACE(shape);
    expect_key_sums(far_keys_of<std::uint64_t>(shape));
  }
  std::vector<std::uint64_t> keys = far_keys_of<std::uint64_t>({17'000, 50});
  keys[1] = 0;
  keys[2] = ~std::uint64_t{0};
  expect_key_sums(keys);
  keys[3] = detail::key_table::free_slot;
  expect_key_sums(keys);
}

TEST_F(LongGroups, SumsByManyKeysThatLieClose) {
  const group_shape shape{400'000, 100'000, true};
  expect_groups(shape.indices(), std::vector<float>(shape.count, 1), plus{}, 0.5F);
}

TEST_F(Groups, BothZerosAreOneKeyAndSoAreAllNaNs) {
  const buffer keys{group_nan, -0.0F, -group_nan, 0.0F};
  const buffer<affine> in{{1, 1}, {1, 2}, {1, 4}, {1, 8}};
  const auto out_keys = buffer<float>::unwritten(2);
  const auto out = buffer<affine>::unwritten(2);
  const auto out_count = buffer<int>::unwritten(1);
  lanefold::group_by(backend(), keys.data(), in.data(), out_keys.data(), out.data(), out_count.data(), 4,
                     compose{}, affine{1, 0});
  EXPECT_TRUE(holds(out, {{1, 10}, {1, 5}}));
  EXPECT_TRUE(std::signbit(out_keys.read()[0]) && std::isnan(out_keys.read()[1]));
}

TEST_F(Groups, SumsWeightsInBins) {
  const buffer samples{0.5F, 2.0F, group_nan, -1.0F, 0.0F, 3.0F, 2.5F};
  const buffer weights{1.0F, 2.0F, 4.0F, group_nan, 16.0F, 32.0F, 64.0F};
  const buffer edges{0.0F, 1.0F, 2.0F, 3.0F};
  const auto out = buffer<float>::unwritten(3);
  lanefold::weighted_histogram(backend(), samples.data(), weights.data(), bin_edges(edges.data(), 3),
                               out.data(), 7);
  EXPECT_TRUE(holds(out, {17, 0, 66}));
}

TEST_F(Groups, CountsEachChannelInItsOwnBins) {
  const auto samples = random_integers<std::uint8_t>(9000);
  std::vector<int> expected(30);
  for (std::size_t at = 0; at < samples.size(); ++at) {
    if (samples[at] < 200) ++expected[at % 3 * 10 + samples[at] / 20];
  }
  const buffer in(samples, 1);
  const auto out = buffer<int>::unwritten(30);
  const auto count_channels = [&](int channels) {
    lanefold::channel_histogram(backend(), in.data(), channels, even_bins(10, 0, 200), out.data(), in.size());
  };
  count_channels(3);
  EXPECT_TRUE(holds(out, expected));
  EXPECT_TRUE(is_refused([&] { count_channels(0); }, "at least one channel"));
  EXPECT_TRUE(
      is_refused([&] { count_channels(7); }, "9000 samples cannot be shared evenly among 7 channels"));
}

TEST_F(GroupsBadData, ReportsAnIndexOutOfRange) {
  const buffer where{0, 1, 9000, -1};
  const buffer numbers{1.0F, 2.0F, 3.0F, 4.0F};
  const auto sums = buffer<float>::unwritten(9001);
  const auto sum = [&](int size, int count) {
    lanefold::scatter_reduce(backend(), where.data(), numbers.data(), sums.data(), size, count);
  };
  constexpr const char* cause = "index is out of range";
  expect_fault([&] { sum(2, 3); }, "has the index 9000, but there are 2", cause);
  expect_fault([&] { sum(9001, 4); }, "has the index -1, but there are 9001", cause);
  EXPECT_TRUE(is_refused([&] { sum(-1, 4); }, "the number of groups is negative"));

  const buffer maps(random_maps(3));
  const auto folds = buffer<affine>::unwritten(3);
  expect_fault(
      [&] {
        lanefold::scatter_reduce(backend(), where.data(), maps.data(), folds.data(), 3, 3, compose{},
                                 per_segment(maps.data()));
      },
      "has the index 9000, but there are 3", cause);
}

}  // namespace
}  // namespace lanefold::test
