// The sorts over every kind of key and value. It is slow to compile.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <lanefold/top_k.hpp>

#include "support/checks.hpp"
#include "support/odd_items.hpp"
#include "support/sorting.hpp"

namespace lanefold::test {
namespace {

using SortItems = backend_test;

// Random bits make every kind of float: NaN of both signs, infinities and subnormals.
template <class Key, class Wide>
void expect_keys_to_sort() {
  const std::int64_t count = 2 * radix_tile_items(sizeof(Key), 0) + 9;
  const auto keys = tabulate(count, [](std::int64_t index) {
    const std::uint64_t bits =
        index % 5 == 0 ? std::uint64_t(index % 2) << (8 * sizeof(Key) - 1) : scramble(index);
    return detail::from_raw<Key>(
        detail::bit_cast<detail::raw<sizeof(Key)>>(static_cast<detail::radix_word<Key>>(bits)));
  });
  const auto is_less = [](Key a, Key b) {
    const auto left = static_cast<Wide>(a);
    const auto right = static_cast<Wide>(b);
    return left < right || (left == left && right != right);
  };
  const buffer in(keys, 1);
  const auto out = buffer<Key>::unwritten(count);
  lanefold::radix_sort(backend(), in.data(), out.data(), count);
  EXPECT_EQ(out.read_bytes(), buffer(picked(keys, stable_order(keys, is_less))).read_bytes());
  lanefold::radix_sort(backend(), in.data(), out.data(), count, sort_order::descending);
  const std::vector<int> falling = stable_order(keys, [&](Key a, Key b) { return is_less(b, a); });
  EXPECT_EQ(out.read_bytes(), buffer(picked(keys, falling)).read_bytes());
  lanefold::merge_sort(backend(), in.data(), out.data(), count, greater{});
  EXPECT_EQ(out.read_bytes(), buffer(picked(keys, falling)).read_bytes());
}

template <class Key>
void expect_two_words_to_sort() {
  const std::int64_t count = 2 * radix_tile_items(sizeof(Key), 0) + 9;
  std::vector<Key> keys = tabulate(count, [](std::int64_t index) {
    return static_cast<Key>(__uint128_t{scramble(index % 9)} << 64 | scramble(~index));
  });
  const buffer items(keys);
  lanefold::radix_sort(backend(), items.data(), items.data(), count, sort_order::descending,
                       bit_range(60, 69));
  keys = picked(keys, stable_order(keys, [](Key a, Key b) { return (a >> 60 & 511) > (b >> 60 & 511); }));
  EXPECT_TRUE(items.read() == keys);
  lanefold::radix_sort(backend(), items.data(), items.data(), count);
  EXPECT_TRUE(items.read() == picked(keys, stable_order(keys, std::less<>{})));
}

TEST_F(SortItems, IntegersOf128Bits) {
  expect_two_words_to_sort<__int128_t>();
  expect_two_words_to_sort<__uint128_t>();
}

TEST_F(SortItems, TheWidestRadixKeysAreTuples) {
  using key = std::pair<std::pair<std::int64_t, double>, std::pair<std::uint64_t, std::int64_t>>;
  const std::int64_t count = 2 * radix_tile_items(sizeof(key), 0) + 9;
  const auto keys = tabulate(count, [](std::int64_t index) {
    const auto few = [&](int part) { return static_cast<std::int64_t>(scramble(4 * index + part) % 3) - 1; };
    return key{{few(0), few(1)}, {few(2), scramble(index)}};
  });
  const buffer items(keys);
  const auto out = buffer<int>::unwritten(count);
  lanefold::radix_sort_by_key(backend(), items.data(), counting_iterator(0), items.data(), out.data(), count);
  EXPECT_TRUE(holds(out, stable_order(keys, std::less<>{})));
}

TEST_F(SortItems, Integers) {
  expect_keys_to_sort<std::int8_t, std::int8_t>();
  expect_keys_to_sort<std::uint16_t, int>();
  expect_keys_to_sort<std::int64_t, std::int64_t>();
}

TEST_F(SortItems, Floats) {
  expect_keys_to_sort<float16, float>();
  expect_keys_to_sort<bfloat16, float>();
  expect_keys_to_sort<float, float>();
  expect_keys_to_sort<double, double>();
}

struct by_scale {
  template <class Bundle>
  LANEFOLD_HOST_DEVICE bool operator()(const Bundle& a, const Bundle& b) const {
    return a.scale % 64 < b.scale % 64;
  }
};

template <class Bundle>
void expect_bundles_to_move() {
  const std::int64_t count =
      radix_tile_items(1, sizeof(Bundle)) + 2 * merge_tile_items(sizeof(Bundle), 0, false) + 3;
  const auto items = tabulate(count, [](std::int64_t index) { return Bundle::from_bits(scramble(index)); });
  const std::vector<Bundle> expected = picked(items, stable_order(items, by_scale{}));
  const buffer in(items, 1);
  const auto as_keys = buffer<Bundle>::unwritten(count);
  lanefold::merge_sort(backend(), in.data(), as_keys.data(), count, by_scale{});
  EXPECT_TRUE(holds(as_keys, expected));
  const std::vector<int> falling =
      stable_order(items, [](const Bundle& a, const Bundle& b) { return by_scale{}(b, a); });
  for (const int k : {3, 70}) {
    const auto best = buffer<Bundle>::unwritten(k);
    lanefold::top_k(backend(), in.data(), best.data(), discard_iterator(), count, k, by_scale{});
    EXPECT_TRUE(holds(best, picked(items, {falling.begin(), falling.begin() + k})));
  }

  const buffer keys(tabulate(count, [&](std::int64_t index) {
    return static_cast<std::uint8_t>(items[static_cast<std::size_t>(index)].scale % 64);
  }));
  const auto as_values = buffer<Bundle>::unwritten(count, 1);
  lanefold::radix_sort_by_key(backend(), keys.data(), in.data(), discard_iterator{}, as_values.data(), count);
  EXPECT_TRUE(holds(as_values, expected));
  // Sorting short rows first leaves equal keys in their order.
  for (const std::int64_t length : {std::int64_t{7}, count}) {
    lanefold::segmented_sort_by_key(backend(), keys.data(), in.data(), fixed_segments(length), keys.data(),
                                    in.data(), count);
  }
  EXPECT_TRUE(holds(in, expected));
}

TEST_F(SortItems, ThreeBytes) { expect_bundles_to_move<map_bundle<std::uint8_t, 3>>(); }
TEST_F(SortItems, TwentyFourBytes) { expect_bundles_to_move<map_bundle<std::uint64_t, 3>>(); }
TEST_F(SortItems, OverAligned) { expect_bundles_to_move<map_bundle<std::uint64_t, 8, 64>>(); }
TEST_F(SortItems, TheLargest) { expect_bundles_to_move<map_bundle<std::uint64_t, 64>>(); }

struct by_first {
  LANEFOLD_HOST_DEVICE bool operator()(const std::pair<int, float>& a, const std::pair<int, float>& b) const {
    return a.first < b.first;
  }
};

// Their assignment is not trivial.
TEST_F(SortItems, Pairs) {
  const buffer<std::pair<int, float>> items{{2, 1.0F}, {1, 2.0F}, {1, 1.0F}};
  const auto out = buffer<int>::unwritten(3);
  lanefold::arg_sort(backend(), items.data(), out.data(), 3, by_first{});
  EXPECT_TRUE(holds(out, {1, 2, 0}));
}

TEST_F(SortItems, AnOrderOfAWiderTypeGivesNanItsPlace) {
  const buffer<float> in{3, std::nanf(""), 1, 2, 0};
  const auto out = buffer<int>::unwritten(5);
  lanefold::arg_sort(backend(), in.data(), out.data(), 5, std::greater<double>{});
  EXPECT_TRUE(holds(out, {1, 0, 3, 2, 4}));
}

TEST_F(SortItems, ZippedKeysSortInPlaceFieldByField) {
  const std::int64_t count = 3 * merge_tile_items(16, 0, false) + 1;
  const auto rows =
      tabulate(count, [](std::int64_t index) { return static_cast<std::int8_t>(scramble(index) % 7); });
  const auto columns =
      tabulate(count, [](std::int64_t index) { return static_cast<double>(scramble(~index) % 90); });
  const auto pairs = tabulate(count, [&](std::int64_t index) {
    return rows[static_cast<std::size_t>(index)] * 100 + columns[static_cast<std::size_t>(index)];
  });
  const std::vector<int> expected = stable_order(pairs, less{});
  const buffer first(rows);
  const buffer second(columns);
  const zip_iterator both(first.data(), second.data());
  lanefold::merge_sort(backend(), both, both, count);
  EXPECT_TRUE(holds(first, picked(rows, expected)));
  EXPECT_TRUE(holds(second, picked(columns, expected)));
}

}  // namespace
}  // namespace lanefold::test
