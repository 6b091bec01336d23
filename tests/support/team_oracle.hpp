// What each collective gives a team with one number for each thread, for the tests of functors and of source.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

namespace lanefold::test {

// The ops that are tested switch on these numbers.
enum class team_call {
  warp_scan,
  warp_reduce,
  warp_sort,
  warp_merge,
  block_scan,
  block_reduce,
  block_sort,
  block_merge
};

inline constexpr int team_call_count = 8;
inline constexpr int tested_team_size = 96;
inline constexpr int tested_left_count = 13;  // Of a merge.

struct team_case {
  std::vector<int> items;
  std::vector<int> expected;
};

// Scans are exclusive from 7.
inline team_case make_team_case(team_call call, int teams) {
  using enum team_call;
  std::minstd_rand random(static_cast<unsigned>(call) + 1);
  team_case made{std::vector<int>(static_cast<std::size_t>(teams) * tested_team_size), {}};
  std::ranges::generate(made.items, [&] { return static_cast<int>(random() % 1000); });

  const int length = call < block_scan ? 32 : tested_team_size;
  for (auto first = made.items.begin(); first != made.items.end(); first += length) {
    if (call == warp_merge || call == block_merge) {
      std::sort(first, first + tested_left_count);
      std::sort(first + tested_left_count, first + length);
    }
    std::vector<int> results(first, first + length);
    if (call == warp_scan || call == block_scan) {
      std::exclusive_scan(first, first + length, results.begin(), 7);
    } else if (call == warp_reduce || call == block_reduce) {
      std::ranges::fill(results, std::reduce(first, first + length));
    } else {
      std::ranges::sort(results);
    }
    made.expected.insert(made.expected.end(), results.begin(), results.end());
  }
  return made;
}

}  // namespace lanefold::test
