// Merges and set operations, beside those of the standard library.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <limits>
#include <utility>
#include <vector>

#include "support/checks.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Merges = backend_test;

// The order sees only the high bits, so the low ones show which of some equal keys has been taken.
constexpr int serial_bits = 17;

struct by_high_bits {
  LANEFOLD_HOST_DEVICE bool operator()(unsigned a, unsigned b) const {
    return a >> serial_bits < b >> serial_bits;
  }
};

// It is several tiles, and several of the host's blocks.
constexpr int long_input = std::is_same_v<tested_backend, host_backend> ? 50'000 : 17'000;

struct inputs_of_keys {
  std::vector<unsigned> a;
  std::vector<unsigned> b;
};

inputs_of_keys sorted_inputs(int a_count, int b_count, unsigned distinct, unsigned b_from = 0) {
  unsigned serial = 0;
  const auto make = [&](int count, unsigned lowest) {
    std::vector keys = random_integers<unsigned>(count, run_seed() + serial);
    for (unsigned& key : keys) key = (lowest + key % distinct) << serial_bits | serial++;
    std::stable_sort(keys.begin(), keys.end(), by_high_bits{});
    return keys;
  };
  return {make(a_count, 0), make(b_count, b_from)};
}

// Runs of equal keys go from single items to several tiles, and either input may be empty or come first.
std::vector<inputs_of_keys> sorted_cases() {
  constexpr int tile = detail::path_tile{4, 0, false}.items();
  std::vector<inputs_of_keys> cases;
  for (const auto& [a, b] : {std::pair{0, 0}, {0, 5}, {5, 0}, {1, 1}, {40, 33}, {tile - 9, 9}, {9, tile - 8}})
    cases.push_back(sorted_inputs(a, b, 20));
  cases.push_back(sorted_inputs(tile / 2, tile / 2, 1));  // The last piece of a set operation is empty.
  for (const unsigned distinct : {2, 300, 16'000})
    cases.push_back(sorted_inputs(long_input, long_input / 2, distinct));
  cases.push_back(sorted_inputs(long_input / 3, long_input, 3));
  cases.push_back(sorted_inputs(tile, tile, 1000, 2000));
  return cases;
}

// The inputs lie at different offsets from an aligned address.
struct inputs_in_memory {
  explicit inputs_in_memory(const inputs_of_keys& keys) : a(keys.a, 1), b(keys.b, 2) {}

  buffer<unsigned> a;
  buffer<unsigned> b;
};

std::vector<unsigned> standard_merge(const inputs_of_keys& keys) {
  std::vector<unsigned> merged;
  std::ranges::merge(keys.a, keys.b, std::back_inserter(merged), by_high_bits{});
  return merged;
}

TEST_F(Merges, AreStable) {
  int offset = 0;
  for (const inputs_of_keys& keys : sorted_cases()) {
    const inputs_in_memory in(keys);
    const auto out = buffer<unsigned>::unwritten(in.a.size() + in.b.size(), ++offset % 4);
    with_exact_scratch([&](auto where, scratch memory) {
      lanefold::merge(where, in.a.data(), in.a.size(), in.b.data(), in.b.size(), out.data(), by_high_bits{},
                      memory);
    });
    ASSERT_TRUE(holds(out, standard_merge(keys)));
  }
}

// Its values are positions in `a` followed by `b`. Gives the keys and the values.
std::pair<std::vector<unsigned>, std::vector<std::int64_t>> merge_with_positions(const inputs_of_keys& keys) {
  const inputs_in_memory in(keys);
  const buffer b_positions(tabulate(in.b.size(), [&](std::int64_t index) { return in.a.size() + index; }));
  const auto out_keys = buffer<unsigned>::unwritten(in.a.size() + in.b.size());
  const auto out = buffer<std::int64_t>::unwritten(out_keys.size());
  lanefold::merge_by_key(backend(), in.a.data(), counting_iterator<std::int64_t>(0), in.a.size(), in.b.data(),
                         b_positions.data(), in.b.size(), out_keys.data(), out.data(), by_high_bits{});
  return {out_keys.read(), out.read()};
}

std::vector<unsigned> keys_at(const inputs_of_keys& keys, const std::vector<std::int64_t>& positions) {
  return tabulate(std::ssize(positions), [&](std::int64_t index) {
    const auto position = static_cast<std::size_t>(positions[index]);
    return position < keys.a.size() ? keys.a[position] : keys.b.at(position - keys.a.size());
  });
}

TEST_F(Merges, TakeEachValueAlongWithItsKey) {
  for (const inputs_of_keys& keys : {sorted_inputs(3, 0, 2), sorted_inputs(long_input, 999, 500)}) {
    const auto [merged, positions] = merge_with_positions(keys);
    EXPECT_TRUE(same_items(merged, standard_merge(keys)));
    EXPECT_TRUE(same_items(keys_at(keys, positions), merged));
  }
}

// Disorder everywhere makes the tiles' cuts cross, and a little of it only those of some threads.
std::vector<inputs_of_keys> unsorted_cases() {
  std::vector cases(3, sorted_inputs(long_input, long_input, 16'000));
  std::ranges::reverse(cases[0].a);
  std::ranges::sort(cases[1].a, {}, scramble);
  std::ranges::sort(cases[1].b, {}, scramble);
  std::reverse(cases[2].b.begin() + 100, cases[2].b.begin() + 400);
  return cases;
}

TEST_F(Merges, GiveEveryItemOnceIfTheInputsAreNotSorted) {
  for (const inputs_of_keys& keys : unsorted_cases()) {
    auto [merged, positions] = merge_with_positions(keys);
    EXPECT_TRUE(same_items(keys_at(keys, positions), merged));
    std::ranges::sort(positions);
    EXPECT_TRUE(same_items(positions, tabulate(2 * long_input, [](std::int64_t index) { return index; })));
  }
}

TEST_F(Merges, PutNanLastAsTheSortsDo) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const buffer<float> a{1, nan}, b{0, 2, 3};
  const auto out = buffer<float>::unwritten(5);
  lanefold::merge(backend(), a.data(), 2, b.data(), 3, out.data());
  EXPECT_EQ(out.read_bytes(), (buffer<float>{0, 1, 2, 3, nan}).read_bytes());
}

TEST_F(Merges, RefuseBadSizesAndOverlap) {
  const buffer<float> items{1, 2, 3, 4, 5, 6, 7};
  const auto merge_into = [&](int a_count, float* out) {
    lanefold::merge(backend(), items.data(), a_count, items.data() + 5, 2, out);
  };
  EXPECT_TRUE(is_refused([&] { merge_into(-1, items.data()); }, "the count of the first input is negative"));
  EXPECT_TRUE(is_refused([&] { merge_into(2, items.data() + 2); }, "the output overlaps the sorted input"));
  EXPECT_TRUE(holds(items, {1, 2, 3, 4, 5, 6, 7}));
}

// Calls check(ours, the standard library's) for each set operation.
template <class Check>
void for_each_set_operation(const Check& check) {
  check([](auto... all) { lanefold::set_union(all...); }, std::ranges::set_union);
  check([](auto... all) { lanefold::set_intersection(all...); }, std::ranges::set_intersection);
  check([](auto... all) { lanefold::set_difference(all...); }, std::ranges::set_difference);
  check([](auto... all) { lanefold::set_symmetric_difference(all...); },
        std::ranges::set_symmetric_difference);
}

TEST_F(Merges, SetOperationsKeepTheCopiesThatTheStandardLibraryKeeps) {
  for (const inputs_of_keys& keys : sorted_cases()) {
    const inputs_in_memory in(keys);
    for_each_set_operation([&](const auto& ours, const auto& standard) {
      std::vector<unsigned> expected;
      standard(keys.a, keys.b, std::back_inserter(expected), by_high_bits{});
      const auto out = buffer<unsigned>::unwritten(std::ssize(expected), 1);
      const auto count = buffer<int>::unwritten(1);
      ours(backend(), in.a.data(), in.a.size(), in.b.data(), in.b.size(), out.data(), count.data(),
           by_high_bits{});
      ASSERT_TRUE(holds(count, {static_cast<int>(expected.size())})) << in.a.size() << " and " << in.b.size();
      ASSERT_TRUE(holds(out, expected));
    });
  }
}

TEST_F(Merges, SetOperationsStayWithinTheirBoundsIfTheInputsAreNotSorted) {
  for (const inputs_of_keys& keys : unsorted_cases()) {
    const inputs_in_memory in(keys);
    const auto out = buffer<unsigned>::unwritten(in.a.size());
    const auto count = buffer<int>::unwritten(1);
    with_exact_scratch([&](auto where, scratch memory) {
      lanefold::set_difference(where, in.a.data(), in.a.size(), in.b.data(), in.b.size(), out.data(),
                               count.data(), by_high_bits{}, memory);
    });
    std::vector results = out.read();
    ASSERT_LE(count.read()[0], out.size());
    results.resize(count.read()[0]);
    std::vector given = keys.a;
    std::ranges::sort(given);
    EXPECT_TRUE(
        std::ranges::all_of(results, [&](unsigned key) { return std::ranges::binary_search(given, key); }));
  }
}

// An order may look its keys up, so it must see no others than the inputs have.
struct order_of_multiples {
  static constexpr int factor = 1009;
  int* strangers;

  LANEFOLD_HOST_DEVICE bool operator()(int a, int b) const {
    if (a <= 0 || b <= 0 || a % factor != 0 || b % factor != 0) *strangers = 1;
    return a < b;
  }
};

TEST_F(Merges, SetOperationsCompareOnlyRealKeys) {
  const buffer keys(tabulate(
      100, [](std::int64_t index) { return static_cast<int>(index + 1) * order_of_multiples::factor; }));
  const buffer<int> strangers{0};
  for (const auto& [a_count, b_count] : {std::pair{0, 9}, {9, 0}, {5, 90}, {90, 5}}) {
    const auto out = buffer<int>::unwritten(a_count + b_count);
    lanefold::set_union(backend(), keys.data(), a_count, keys.data() + 1, b_count, out.data(),
                        discard_iterator{}, order_of_multiples{strangers.data()});
  }
  EXPECT_TRUE(holds(strangers, {0}));
}

// Such items are swizzled in shared memory.
struct wide_key {
  int key;
  std::array<int, 7> rest;

  LANEFOLD_HOST_DEVICE bool operator<(const wide_key& other) const { return key < other.key; }
  bool operator==(const wide_key&) const = default;
};

TEST_F(Merges, TakeWideKeys) {
  const auto multiples = [](int step) {
    return tabulate(700, [=](std::int64_t index) {
      return wide_key{static_cast<int>(index) * step, {1, 2, 3, 4, 5, 6, step}};
    });
  };
  const buffer a(multiples(2)), b(multiples(3));
  std::vector<wide_key> expected;
  std::ranges::set_union(multiples(2), multiples(3), std::back_inserter(expected), less{});
  const auto out = buffer<wide_key>::unwritten(std::ssize(expected));
  lanefold::set_union(backend(), a.data(), 700, b.data(), 700, out.data(), discard_iterator{});
  EXPECT_TRUE(out.read() == expected);
}

// A block then has only two warps, and a tile one item for each thread.
TEST_F(Merges, TakeWideValuesBesideNarrowKeys) {
  using row = std::array<int, 40>;
  const auto keys_from = [](int first) {
    return tabulate(100, [=](std::int64_t index) { return static_cast<std::uint8_t>(first + 2 * index); });
  };
  const auto rows_of = [](const std::vector<std::uint8_t>& keys) {
    return tabulate(std::ssize(keys), [&](std::int64_t index) { return row{keys[index], 1, 2}; });
  };
  const buffer a_keys(keys_from(0), 3), b_keys(keys_from(1), 9);
  const buffer a(rows_of(keys_from(0))), b(rows_of(keys_from(1)));
  const auto out_keys = buffer<std::uint8_t>::unwritten(200);
  const auto out = buffer<row>::unwritten(200);
  lanefold::merge_by_key(backend(), a_keys.data(), a.data(), 100, b_keys.data(), b.data(), 100,
                         out_keys.data(), out.data());
  const std::vector expected =
      tabulate(200, [](std::int64_t index) { return static_cast<std::uint8_t>(index); });
  EXPECT_TRUE(holds(out_keys, expected));
  EXPECT_TRUE(out.read() == rows_of(expected));
}

}  // namespace
}  // namespace lanefold::test
