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

TEST_F(TopK, TakesAnyKOfAWholeInput) {
  const std::int64_t count = 2 * radix_tile_items(4, 8) + 5;
  const std::vector<float> items = floats_with_ties(count);
  const buffer in(items, 1);
  for (const std::int64_t k : {std::int64_t{0}, std::int64_t{37}, count}) {
    const top_k_results expected = best_of_segments(items, {0, count}, k, greater{});
    const auto out = buffer<float>::unwritten(k);
    const auto indices = buffer<int>::unwritten(k, 1);
    with_exact_scratch([&](auto where, scratch memory) {
      lanefold::top_k(where, in.data(), out.data(), indices.data(), count, k, less{}, memory);
    });
    EXPECT_TRUE(holds(out, expected.items));
    EXPECT_TRUE(holds(indices, expected.indices));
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
  for (const std::int64_t length : {std::int64_t{4}, merge_tile_items(4, 8, true) + 90}) {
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
  const std::int64_t tile = merge_tile_items(4, 8, true);
  for (const offset_list& offsets :
       {offset_list{4}, offset_list{2, 5, 40}, offset_list{0, 3, tile + 1, 3 * tile}}) {
    const std::vector<float> items = floats_with_ties(offsets.back() + 9);
    const top_k_results expected = best_of_segments(items, offsets, 3, greater{});
    const buffer in(items);
    const buffer borders(offsets);
    const auto out = buffer<float>::unwritten(std::ssize(expected.items));
    const auto indices = buffer<int>::unwritten(out.size());
    lanefold::segmented_top_k(backend(), in.data(), offset_segments(borders.data(), borders.size() - 1),
                              out.data(), indices.data(), in.size(), 3);
    EXPECT_TRUE(holds(out, expected.items));
    EXPECT_TRUE(holds(indices, expected.indices));
  }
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
