// The public collectives, in kernels of the test's own. The host back end runs no kernel, and so only the
// bounds.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include <lanefold/collectives.hpp>

#include "support/bad_data.hpp"
#include "support/checks.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Collectives = backend_test;

struct copies_among {
  const float* sorted;
  int count;

  LANEFOLD_HOST_DEVICE int operator()(float value) const {
    return 10 * serial_lower_bound(sorted, count, value) + serial_upper_bound(sorted, count, value);
  }
};

TEST_F(Collectives, SerialBoundsServeAnOp) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const buffer<float> sorted{1, 3, 3, 7, nan}, values{0, 3, 5, 7, nan};
  const auto bounds = buffer<int>::unwritten(5);
  lanefold::transform(backend(), values.data(), bounds.data(), 5, copies_among{sorted.data(), 5});
  EXPECT_TRUE(holds(bounds, {0, 13, 33, 34, 45}));
}

TEST_F(Collectives, SerialBoundsTakeIteratorsOrdersAndAnyCount) {
  constexpr std::int64_t many = std::int64_t{1} << 40;
  const reverse_iterator descending(counting_iterator<std::int64_t>{many});
  EXPECT_EQ(serial_lower_bound(descending, many, 4, greater{}), many - 5);
  EXPECT_EQ(serial_upper_bound(descending, many, 4, greater{}), many - 4);
  EXPECT_EQ(serial_lower_bound(descending, 0, 4), 0);
}

#if defined(__CUDACC__) || defined(LANEFOLD_TEST_SIMULATOR)

// Each thread of one block calls body(its shared memory, its index).
#if defined(__CUDACC__)
constexpr int largest_block = 1024;

template <class Memory, class Body>
__global__ void __launch_bounds__(largest_block) own_kernel(Body body) {
  __shared__ Memory memory;
  body(memory, static_cast<int>(threadIdx.x));
}

template <class Memory, class Body>
void run_block(int threads, const Body& body) {
  own_kernel<Memory><<<1, threads>>>(body);
}
#else
constexpr int largest_block = detail::max_block_threads;

template <class Memory, class Body>
void run_block(int threads, const Body& body) {
  detail::schedule launch = detail::cut_into_tiles(1, threads, 1);
  launch.shared_bytes = sizeof(Memory);
  launch.has_teams = true;
  detail::simulate(launch, backend().options(), nullptr,
                   [&](detail::simulated_machine&, const detail::tiling&) {
                     body(*reinterpret_cast<Memory*>(detail::shared_memory()), detail::thread_index());
                   });
}
#endif

LANEFOLD_HOST_DEVICE affine first_map() { return {5, 7}; }
constexpr int reduced_threads = 21;

struct fold_results {
  affine inclusive;
  affine inclusive_total;
  affine exclusive;
  affine exclusive_total;
  affine all;
  affine some;

  bool operator==(const fold_results&) const = default;
};

// What each of some threads should get, if they fold these maps.
std::vector<fold_results> expected_folds(const std::vector<affine>& maps) {
  const std::vector through = serial_scan(maps, compose{});
  const std::vector before = serial_prefixes(maps, compose{}, first_map());
  return tabulate(std::ssize(maps), [&](std::int64_t thread) {
    return fold_results{through[thread], through.back(), before[thread],
                        before.back(),   through.back(), through[reduced_threads - 1]};
  });
}

struct folds_of_warp_and_block {
  const affine* maps;
  fold_results* of_warp;
  fold_results* of_block;

  LANEFOLD_DEVICE void operator()(fold_memory<affine>& memory, int thread) const {
    const affine mine = maps[thread];
    const auto [through, total] = warp_inclusive_scan(mine, compose{});
    const auto [before, whole] = warp_exclusive_scan(mine, compose{}, first_map());
    of_warp[thread] = {through,
                       total,
                       before,
                       whole,
                       warp_reduce(mine, compose{}),
                       warp_reduce(mine, compose{}, reduced_threads)};

    const scanned<affine> inclusive = block_inclusive_scan(memory, mine, compose{});
    const affine some = block_reduce(memory, mine, compose{}, reduced_threads);
    const scanned<affine> exclusive = block_exclusive_scan(memory, mine, compose{}, first_map());
    of_block[thread] = {inclusive.prefix,
                        inclusive.total,
                        exclusive.prefix,
                        exclusive.total,
                        block_reduce(memory, mine, compose{}),
                        some};
  }
};

TEST_F(Collectives, FoldOneValueOfEachThreadInOrder) {
  for (const int threads : {32, 96, largest_block}) {
    const std::vector maps = random_maps(threads);
    const buffer in(maps);
    const auto of_warp = buffer<fold_results>::unwritten(threads);
    const auto of_block = buffer<fold_results>::unwritten(threads);
    run_block<fold_memory<affine>>(threads,
                                   folds_of_warp_and_block{in.data(), of_warp.data(), of_block.data()});
    EXPECT_TRUE(of_block.read() == expected_folds(maps));
    const std::vector results = of_warp.read();
    for (int first = 0; first < threads; first += 32) {
      const std::vector expected = expected_folds({maps.begin() + first, maps.begin() + first + 32});
      EXPECT_TRUE(std::equal(expected.begin(), expected.end(), results.begin() + first));
    }
  }
}

struct folds_of_three_each {
  const affine* maps;
  fold_results* results;

  LANEFOLD_DEVICE void operator()(fold_memory<affine>& memory, int thread) const {
    const int first = 3 * thread;
    affine through[] = {maps[first], maps[first + 1], maps[first + 2]};
    affine before[] = {maps[first], maps[first + 1], maps[first + 2]};
    const affine all = block_reduce(memory, through, compose{});
    const affine total = block_inclusive_scan(memory, through, compose{});
    const affine whole = block_exclusive_scan(memory, before, compose{}, first_map());
    for (int item = 0; item < 3; ++item)
      results[first + item] = {through[item], total, before[item], whole, all, {}};
  }
};

TEST_F(Collectives, FoldSeveralItemsOfEachThreadInOrder) {
  const std::vector maps = random_maps(192);
  const buffer in(maps);
  const auto results = buffer<fold_results>::unwritten(in.size());
  run_block<fold_memory<affine>>(64, folds_of_three_each{in.data(), results.data()});
  std::vector expected = expected_folds(maps);
  for (fold_results& each : expected) each.some = {};
  EXPECT_TRUE(results.read() == expected);
}

struct by_tens {
  LANEFOLD_HOST_DEVICE bool operator()(int a, int b) const { return a / 10 < b / 10; }
};

constexpr int sorting_threads = 96;
constexpr int keys_each = 4;

struct team_memories {
  sort_memory<int, sorting_threads, keys_each, std::int64_t> of_block;
  warp_sort_memory<int, keys_each, std::int64_t> of_warps[sorting_threads / 32];
};

// A negative `left_count` asks for a sort. Without values, `values` is null.
struct sort_or_merge {
  int* keys;
  std::int64_t* values;
  bool is_by_warp;
  int left_count;
  int count;

  LANEFOLD_DEVICE void operator()(team_memories& memories, int thread) const {
    int my_keys[keys_each];
    std::int64_t my_values[keys_each];
    for (int item = 0; item < keys_each; ++item) {
      my_keys[item] = keys[thread * keys_each + item];
      my_values[item] = thread * keys_each + item;
    }
    if (is_by_warp) {
      in_warp(memories.of_warps[thread / 32], my_keys, my_values);
    } else {
      in_block(memories.of_block, my_keys, my_values);
    }
    for (int item = 0; item < keys_each; ++item) {
      keys[thread * keys_each + item] = my_keys[item];
      if (values != nullptr) values[thread * keys_each + item] = my_values[item];
    }
  }

  LANEFOLD_DEVICE void in_warp(auto& memory, auto& my_keys, auto& my_values) const {
    if (left_count < 0 && values == nullptr) return warp_sort(memory, my_keys, by_tens{}, count);
    if (left_count < 0) return warp_sort_by_key(memory, my_keys, my_values, by_tens{}, count);
    if (values == nullptr) return warp_merge(memory, my_keys, left_count, by_tens{}, count);
    warp_merge_by_key(memory, my_keys, my_values, left_count, by_tens{}, count);
  }

  LANEFOLD_DEVICE void in_block(auto& memory, auto& my_keys, auto& my_values) const {
    if (left_count < 0 && values == nullptr) return block_sort(memory, my_keys, by_tens{}, count);
    if (left_count < 0) return block_sort_by_key(memory, my_keys, my_values, by_tens{}, count);
    if (values == nullptr) return block_merge(memory, my_keys, left_count, by_tens{}, count);
    block_merge_by_key(memory, my_keys, my_values, left_count, by_tens{}, count);
  }
};

// Keys past the count must stay as they are.
void expect_stable_order(bool is_by_warp, int left_count, int count) {
  constexpr int all = sorting_threads * keys_each;
  const int team_keys = is_by_warp ? 32 * keys_each : all;
  std::vector given =
      tabulate(all, [](std::int64_t index) { return static_cast<int>(scramble(index) % 400); });
  std::vector positions = tabulate(all, [](std::int64_t index) { return index; });
  for (int first = 0; first < all; first += team_keys) {
    const int end = first + std::min(count, team_keys);
    if (left_count >= 0) {
      std::stable_sort(given.begin() + first, given.begin() + first + left_count, by_tens{});
      std::stable_sort(given.begin() + first + left_count, given.begin() + end, by_tens{});
    }
    std::stable_sort(positions.begin() + first, positions.begin() + end,
                     [&](std::int64_t a, std::int64_t b) { return by_tens{}(given[a], given[b]); });
  }

  const auto values = buffer<std::int64_t>::unwritten(all);
  for (std::int64_t* out : {values.data(), static_cast<std::int64_t*>(nullptr)}) {
    const buffer keys(given);
    run_block<team_memories>(sorting_threads, sort_or_merge{keys.data(), out, is_by_warp, left_count, count});
    EXPECT_TRUE(holds(keys, tabulate(all, [&](std::int64_t index) { return given[positions[index]]; })));
  }
  EXPECT_TRUE(holds(values, positions));
}

TEST_F(Collectives, SortAndMergeStably) {
  for (const bool is_by_warp : {false, true}) {
    for (const int count : {0, 3, 77, 1000}) {
      SCOPED_TRACE(testing::Message() << count << (is_by_warp ? " keys in a warp" : " keys in a block"));
      for (const int left_count : {-1, 0, count / 10}) expect_stable_order(is_by_warp, left_count, count);
    }
  }
}

using BadBlocks = backend_test;

struct reduce_of_nothing {
  LANEFOLD_DEVICE void operator()(fold_memory<int>& memory, int thread) const {
    block_reduce(memory, thread, plus{}, 0);
  }
};

TEST_F(BadBlocks, AreReported) {
  const buffer keys(std::vector(sorting_threads * keys_each, 0));
  expect_fault([&] { run_block<team_memories>(64, sort_or_merge{keys.data(), nullptr, false, -1, 9}); },
               "as large as its memory states", "as large as its memory states");
  expect_fault([] { run_block<fold_memory<int>>(64, reduce_of_nothing{}); }, "there are no items",
               "there are no items");
}

#endif

}  // namespace
}  // namespace lanefold::test
