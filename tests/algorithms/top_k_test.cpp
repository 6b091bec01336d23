// top_k against the start of std::stable_sort.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <lanefold/top_k.hpp>

#include "support/bad_data.hpp"
#include "support/checks.hpp"
#include "support/segmentations.hpp"
#include "support/sorting.hpp"

namespace lanefold::test {
namespace {

using TopK = backend_test;

template <class Key>
struct top_k_results {
  std::vector<Key> items;
  std::vector<int> indices;
};

template <class Key, class GoesFirst>
top_k_results<Key> best_of_segments(const std::vector<Key>& items, const offset_list& offsets, std::int64_t k,
                                    GoesFirst goes_first) {
  top_k_results<Key> best;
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

// On a GPU, this is a slice where k is large.
constexpr std::int64_t slice = detail::runs_kernels<tested_backend> ? 4096 : detail::host_block_items(4);

// find(backend, in, out, indices, scratch) makes the call.
template <class Find>
void expect_best(const std::vector<float>& items, const offset_list& offsets, std::int64_t k,
                 const Find& find) {
  SCOPED_TRACE(testing::Message() << "k is " << k << " of " << items.size() << " items");
  const auto expected = best_of_segments(items, offsets, k, greater{});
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

void expect_best_of_rows(const std::vector<float>& items, std::int64_t length, std::int64_t k) {
  SCOPED_TRACE(testing::Message() << "rows of " << length);
  expect_best_of_each(items, fixed_segments(length), even_offsets(std::ssize(items), length), k);
}

// After 192 the bar is a guess. After 1,024 a block with little shared memory no longer streams, and after
// 4,096 none does.
TEST_F(TopK, TakesAnyKOfAWholeInput) {
  const std::vector<float> items = floats_with_ties(9 * slice + 5);
  for (const std::int64_t k : {0, 1, 65, 192, 193, 512, 1024, 1025, 2048, 4096, 4097})
    expect_best_of_whole(items, k);
  expect_best_of_whole(floats_with_ties(3 * slice), 3 * slice);
  for (const std::int64_t count : {1, 31, 33, 64, 65, 513})
    expect_best_of_whole(floats_with_ties(count), (count + 1) / 2);
}

// A team, a block with a sure bar, one with a guess, and merges.
TEST_F(TopK, IsExactForAnyDistribution) {
  for (const key_distribution& keys : key_distributions()) {
    SCOPED_TRACE(keys.name);
    expect_best_of_rows(tabulate(3 * 256, keys.key_at), 256, 8);
    expect_best_of_rows(tabulate(4096, keys.key_at), 4096, 32);
    for (const std::int64_t k : {5, 300}) expect_best_of_whole(tabulate(4 * slice + 77, keys.key_at), k);
  }
}

// A team has 4 to 32 lanes, of 16 items each. The last row is shorter.
TEST_F(TopK, TakesShortRows) {
  for (const std::int64_t length : {1, 3, 4, 63, 64, 65, 128, 250, 257, 512, 513}) {
    for (const std::int64_t k : {1, 3, 16, 17, 32, 33}) {
      if (k <= length) expect_best_of_rows(floats_with_ties(4 * length + k), length, k);
    }
  }
  expect_best_of_rows(floats_with_ties(1100 * 4), 4, 2);  // Teams take several in turn.
}

// Every item of k lanes passes the bar, which fills a team's memory.
TEST_F(TopK, TakesRowsWhoseBestItemsShareAFewLanes) {
  const auto key_at = [](std::int64_t at) { return at % 64 < 32 ? 2.0F : uniform_key(at); };
  expect_best_of_rows(tabulate(9 * 256, key_at), 256, 8);
}

// Several rows share a block, or a row spans slices, with or without a common border. A block surveys up to
// two tiles of 8,192 items.
TEST_F(TopK, TakesLongRows) {
  for (const std::int64_t length : {700, 2048, 2049})
    expect_best_of_rows(floats_with_ties(7 * length + 8), length, 8);
  for (const std::int64_t length : {16'384, 16'385})
    expect_best_of_rows(floats_with_ties(5 * length), length, 8);
  for (const std::int64_t length : {slice, 2 * slice + 1}) {
    for (const std::int64_t k : {std::int64_t{8}, slice - 1})
      expect_best_of_rows(floats_with_ties(3 * length), length, k);
  }
}

// The largest items lie just where the sample looks, so too few pass its bar. With more of them a wider
// margin fails too, and then the candidates overflow.
TEST_F(TopK, RecoversFromAMisleadingSample) {
  for (const std::uint32_t strata : {6, 20}) {
    std::vector<float> items = tabulate(8192, uniform_key);
    for (std::uint32_t stratum = 0; stratum < strata; ++stratum) {
      const std::uint32_t first = 64 * stratum + 8 * detail::place_in_stratum(stratum, 8);
      for (std::uint32_t at = first; at < first + 8; ++at) items[at] += 1;
    }
    expect_best_of_whole(items, 200);
  }
}

// Likewise for the sample that the host's threads share, and for one that misses all the large items.
TEST_F(TopK, RecoversFromAMisleadingSharedSample) {
  for (const float sampled : {2.0F, -1.0F}) {
    std::vector<float> items = tabulate(8192, uniform_key);
    for (std::uint32_t stratum = 0; stratum < 256; ++stratum)
      items[32 * stratum + detail::place_in_stratum(stratum, 32)] += sampled;
    expect_best_of_whole(items, 100);
  }
}

// One far outlier puts all other candidates into one bucket.
TEST_F(TopK, SortsCrowdedCandidates) {
  std::vector<float> items = tabulate(3000, [](std::int64_t at) { return 1 + uniform_key(at) / 512; });
  items[1234] = 1e30F;
  expect_best_of_whole(items, 300);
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

// Random bits make every kind of number: the extremes, subnormals, and NaN of both signs.
template <class Key, class Order>
void expect_bits_to_survive(Order order) {
  const auto items = tabulate(600, [](std::int64_t at) {
    constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(Key) - 1);
    const std::uint64_t extremes[] = {0, sign, sign - 1, ~std::uint64_t{0}, 1, sign + 1};
    const std::uint64_t bits = at % 7 == 0 ? extremes[at / 7 % 6] : scramble(static_cast<std::uint64_t>(at));
    return detail::from_raw<Key>(
        detail::bit_cast<detail::raw<sizeof(Key)>>(static_cast<detail::radix_word<Key>>(bits)));
  });
  const auto goes_first = [&](Key a, Key b) { return detail::goes_before<detail::on_host>(order, b, a); };
  const buffer in(items);
  for (const auto& [length, k] : {std::pair{30, 30}, {200, 4}, {600, 100}, {600, 600}}) {
    const auto expected = best_of_segments(items, even_offsets(600, length), k, goes_first);
    const auto out = buffer<Key>::unwritten(std::ssize(expected.items));
    const auto indices = buffer<int>::unwritten(out.size());
    lanefold::segmented_top_k(backend(), in.data(), fixed_segments(length), out.data(), indices.data(), 600,
                              k, order);
    EXPECT_TRUE(holds(indices, expected.indices));
    EXPECT_EQ(out.read_bytes(), buffer(expected.items).read_bytes());
  }
}

TEST_F(TopK, KeepsTheBitsOfEachKindOfNumber) {
  expect_bits_to_survive<float>(less{});
  expect_bits_to_survive<float16>(greater{});
  expect_bits_to_survive<double>(less{});
  expect_bits_to_survive<std::int8_t>(less{});
  expect_bits_to_survive<std::uint64_t>(greater{});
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
    const auto expected = best_of_segments(items, even_offsets(count, length), 4, goes_first);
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
  // Teams take the short segments, also across a slice's border, and blocks skip more than a warp of them.
  offset_list mixed{0};
  for (std::int64_t segment = 1; segment <= 150; ++segment)
    mixed.push_back(mixed.back() + (segment % 50 == 0 ? 3000 : 3 + segment * segment % 140));
  expect_by(mixed, 3);
  // Long lists of neighbouring segments share a slice's room.
  expect_by({slice / 2, 2 * slice - 100, 3 * slice + 100, 6 * slice}, slice * 3 / 4);
}

struct answers_at_random {
  LANEFOLD_HOST_DEVICE bool operator()(std::int64_t a, std::int64_t b) const {
    return scramble(static_cast<std::uint64_t>(a << 32 | b)) % 2 == 0;
  }
};

TEST_F(TopK, ABrokenOrderStillGivesItemsWithTheirIndices) {
  const std::int64_t count = 2 * slice + 9;
  for (const std::int64_t k : {20, 200}) {
    const auto out = buffer<std::int64_t>::unwritten(k);
    const auto indices = buffer<std::int64_t>::unwritten(k);
    lanefold::top_k(backend(), counting_iterator<std::int64_t>(0), out.data(), indices.data(), count, k,
                    answers_at_random{});
    EXPECT_TRUE(holds(out, indices.read()));
    for (const std::int64_t index : indices.read()) EXPECT_TRUE(index >= 0 && index < count);
  }
}

// On a GPU this starts processes, which compute-sanitizer cannot follow, so it is a suite of its own.
using TopKFaults = backend_test;

TEST_F(TopKFaults, NeedsKItemsInEachSegment) {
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
