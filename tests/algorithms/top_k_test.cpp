// top_k against the start of std::stable_sort.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include <lanefold/top_k.hpp>

#include "support/bad_data.hpp"
#include "support/checks.hpp"
#include "support/segmentations.hpp"
#include "support/sorting.hpp"

namespace lanefold::test {
namespace {

using TopK = backend_test;

struct top_k_results {
  std::vector<float> items;
  std::vector<int> indices;
};

template <class GoesFirst>
top_k_results best_of_segments(const std::vector<float>& items, const offset_list& offsets, std::int64_t k,
                               GoesFirst goes_first) {
  top_k_results best;
  for (std::size_t next = 1; next < offsets.size(); ++next) {
    const std::vector segment(items.begin() + offsets[next - 1], items.begin() + offsets[next]);
    std::vector<int> order = stable_order(segment, goes_first);
    order.resize(static_cast<std::size_t>(k));
    for (const int index : order) best.items.push_back(segment[static_cast<std::size_t>(index)]);
    best.indices.insert(best.indices.end(), order.begin(), order.end());
  }
  return best;
}

std::vector<float> floats_with_ties(std::int64_t count) {
  return tabulate(count, [](std::int64_t index) {
    return static_cast<float>(scramble(run_seed() + static_cast<std::uint64_t>(index)) % 1000) - 500;
  });
}

// On the GPU, this is a slice where k is large.
constexpr std::int64_t slice = detail::runs_kernels<tested_backend> ? 4096 : detail::host_block_items(4);

// find(backend, in, out, indices, scratch) makes the call.
template <class Find>
void expect_best(const std::vector<float>& items, const offset_list& offsets, std::int64_t k,
                 const Find& find) {
  SCOPED_TRACE(testing::Message() << "k is " << k << " of " << items.size() << " items");
  const top_k_results expected = best_of_segments(items, offsets, k, greater{});
  const buffer in(items, 1);
  const auto out = buffer<float>::unwritten(std::ssize(expected.items));
  const auto indices = buffer<int>::unwritten(out.size(), 1);
  with_exact_scratch(
      [&](auto where, scratch memory) { find(where, in.data(), out.data(), indices.data(), memory); });
  EXPECT_TRUE(holds(out, expected.items));
  EXPECT_TRUE(holds(indices, expected.indices));
}

void expect_best_of_whole(const std::vector<float>& items, std::int64_t k) {
  const std::int64_t count = std::ssize(items);
  expect_best(items, {0, count}, k, [&](auto where, auto in, auto out, auto indices, scratch memory) {
    lanefold::top_k(where, in, out, indices, count, k, less{}, memory);
  });
}

template <class Segments>
void expect_best_of_each(const std::vector<float>& items, const Segments& cuts, const offset_list& offsets,
                         std::int64_t k) {
  expect_best(items, offsets, k, [&](auto where, auto in, auto out, auto indices, scratch memory) {
    lanefold::segmented_top_k(where, in, cuts, out, indices, std::ssize(items), k, less{}, memory);
  });
}

// A block's shape changes after 16 and 128. After 2,048 it no longer streams, and after 4,096 lists outgrow
// it.
TEST_F(TopK, TakesAnyKOfAWholeInput) {
  const std::vector<float> items = floats_with_ties(5 * slice + 5);
  for (const std::int64_t k : {0, 1, 16, 17, 128, 129, 2048, 2049, 4097}) expect_best_of_whole(items, k);
  expect_best_of_whole(items, std::ssize(items));
  for (const std::int64_t count : {1, 31, 33, 513})
    expect_best_of_whole(floats_with_ties(count), (count + 1) / 2);
}

// Rising items all beat the bar, and equal ones must all lose to it.
TEST_F(TopK, IsExactForAnyDistribution) {
  for (const key_distribution& keys : key_distributions()) {
    SCOPED_TRACE(keys.name);
    const auto items = tabulate(2 * slice + 77, keys.key_at);
    for (const std::int64_t k : {5, 200}) expect_best_of_whole(items, k);
  }
}

// Several rows share a slice, or a row spans slices, with or without a common border.
TEST_F(TopK, TakesRowsOfAnyLength) {
  for (const std::int64_t length : {std::int64_t{9}, std::int64_t{700}, slice, 2 * slice + 1}) {
    const std::int64_t count = length < slice ? 7 * length + 8 : 3 * length;
    for (const std::int64_t k : {std::int64_t{8}, length < slice ? 1 : slice - 1})
      expect_best_of_each(floats_with_ties(count), fixed_segments(length), even_offsets(count, length), k);
  }
}

TEST_F(TopK, ZerosAreEqualAndNanIsTheLargest) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const float nan = std::nanf("");
  const buffer<float> in{-0.0F, -nan, infinity, 0.0F, nan, -1};
  const auto out = buffer<float>::unwritten(5);
  const auto indices = buffer<int>::unwritten(5);
  lanefold::top_k(backend(), in.data(), out.data(), indices.data(), 6, 5);
  EXPECT_TRUE(holds(indices, {1, 4, 2, 0, 3}));
  EXPECT_EQ(out.read_bytes(), buffer(picked(in.read(), {1, 4, 2, 0, 3})).read_bytes());
  lanefold::top_k(backend(), in.data(), out.data(), indices.data(), 6, 5, greater{});
  EXPECT_TRUE(holds(indices, {5, 0, 3, 2, 1}));
}

struct by_magnitude {
  LANEFOLD_HOST_DEVICE bool operator()(float a, float b) const { return a * a < b * b; }
};

TEST_F(TopK, TakesRowsByAnOrderAndDiscardsTheirItems) {
  const auto goes_first = [](float a, float b) { return by_magnitude{}(b, a); };
  for (const std::int64_t length : {std::int64_t{4}, slice + 90}) {
    const std::int64_t count = 3 * length + 4;
    const std::vector<float> items = floats_with_ties(count);
    const buffer in(items);
    const top_k_results expected = best_of_segments(items, even_offsets(count, length), 4, goes_first);
    const auto indices = buffer<int>::unwritten(std::ssize(expected.indices));
    lanefold::segmented_top_k(backend(), in.data(), fixed_segments(length), discard_iterator(),
                              indices.data(), count, 4, by_magnitude{});
    EXPECT_TRUE(holds(indices, expected.indices));
  }
}

// Items before the first offset and after the last are in no segment.
TEST_F(TopK, TakesSegmentsByOffsets) {
  const auto expect_by = [](const offset_list& offsets, std::int64_t k) {
    const buffer borders(offsets);
    const offset_segments cuts(borders.data(), borders.size() - 1);
    expect_best_of_each(floats_with_ties(offsets.back() + 9), cuts, offsets, k);
  };
  expect_by({4}, 3);
  expect_by({2, 5, 40}, 3);
  expect_by({0, 3, slice - 1, slice + 2, 4 * slice - 20, 4 * slice - 9}, 3);
  // Long lists of neighbouring segments share a slice's room.
  expect_by({slice / 2, 2 * slice - 100, 3 * slice + 100, 6 * slice}, slice * 3 / 4);
}

struct answers_at_random {
  LANEFOLD_HOST_DEVICE bool operator()(std::int64_t a, std::int64_t b) const {
    return scramble(static_cast<std::uint64_t>(a << 32 | b)) % 2 == 0;
  }
};

TEST_F(TopK, ABrokenOrderStillGivesItemsWithTheirIndices) {
  const auto out = buffer<std::int64_t>::unwritten(20);
  const auto indices = buffer<std::int64_t>::unwritten(20);
  lanefold::top_k(backend(), counting_iterator<std::int64_t>(0), out.data(), indices.data(), 2 * slice, 20,
                  answers_at_random{});
  EXPECT_TRUE(holds(out, indices.read()));
  for (const std::int64_t index : indices.read()) EXPECT_TRUE(index >= 0 && index < 2 * slice);
}

TEST_F(TopK, NeedsKItemsInEachSegment) {
  const buffer in(floats_with_ties(9));
  const auto out = buffer<float>::unwritten(10);
  const auto indices = buffer<int>::unwritten(10);
  const auto of_whole = [&](int k) {
    return [&, k] { lanefold::top_k(backend(), in.data(), out.data(), indices.data(), 9, k); };
  };
  EXPECT_TRUE(is_refused(of_whole(10), "k is 10, but there are only 9 items"));
  EXPECT_TRUE(is_refused(of_whole(-1), "k is negative"));

  const auto of_rows = [&] {
    lanefold::segmented_top_k(backend(), in.data(), fixed_segments(7), discard_iterator(), indices.data(), 9,
                              3, by_magnitude{});
  };
  EXPECT_TRUE(is_refused(of_rows, "k is 3, but a segment has only 2 items"));

  const auto of_two_segments = [&](const offset_list& offsets, int k) {
    return [&, offsets, k] {
      const buffer borders(offsets);
      lanefold::segmented_top_k(backend(), in.data(), offset_segments(borders.data(), 2), out.data(),
                                indices.data(), 9, k);
    };
  };
  EXPECT_TRUE(is_refused(of_two_segments({0, 4, 9}, 5), "k is 5, but 2 segments have only 9 items"));
  expect_fault(of_two_segments({0, 7, 9}, 3), "k is 3, but segment 1 has only 2 items", "fewer than k");
  expect_fault(of_two_segments({2, 2, 9}, 1), "k is 1, but segment 0 has only 0 items", "fewer than k");
  expect_fault(of_two_segments({0, 7, 6}, 3), "segment 1 ends at 6, before it begins", "ends before");
}

}  // namespace
}  // namespace lanefold::test
