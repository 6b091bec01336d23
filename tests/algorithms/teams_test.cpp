// The collectives in functors: those of teams can call them, and no others.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include <lanefold/teams.hpp>

#include "support/bad_data.hpp"
#include "support/checks.hpp"
#include "support/team_oracle.hpp"

namespace lanefold::test {
namespace {

using BadTeams = backend_test;

struct sum_of_warp {
  LANEFOLD_DEVICE int operator()(int item) const { return warp_reduce(item); }
};

TEST_F(BadTeams, AnotherAlgorithmsOpCannotCallACollective) {
  constexpr const char* advice = "only in team_transform or team_for_each";
  const buffer items(std::vector(64, 1));
  expect_fault([&] { lanefold::transform(backend(), items.data(), items.data(), 64, sum_of_warp{}); }, advice,
               advice);
}

#if defined(__CUDACC__) || defined(LANEFOLD_TEST_SIMULATOR)

using Teams = backend_test;

// So many that a block takes several rounds, and the last block fewer.
#if defined(__CUDACC__)
constexpr int many_teams = 40'001;
#else
constexpr int many_teams = 129;
#endif

struct chosen_collective {
  team_call call;

  LANEFOLD_DEVICE int operator()(int item) const {
    auto& for_folds = team_memory<fold_memory<int>>();
    auto& of_block = team_memory<sort_memory<int, tested_team_size, 1>>();
    auto& of_warp = team_memory<warp_sort_memory<int, 1>[tested_team_size / 32]>()[team_rank() / 32];
    int keys[] = {item};
    if (call == team_call::warp_scan) return warp_exclusive_scan(item, plus{}, 7).prefix;
    if (call == team_call::warp_reduce) return warp_reduce(item);
    if (call == team_call::warp_sort) warp_sort(of_warp, keys);
    if (call == team_call::warp_merge) warp_merge(of_warp, keys, tested_left_count);
    if (call == team_call::block_scan) return block_exclusive_scan(for_folds, item, plus{}, 7).prefix;
    if (call == team_call::block_reduce) return block_reduce(for_folds, item);
    if (call == team_call::block_sort) block_sort(of_block, keys);
    if (call == team_call::block_merge) block_merge(of_block, keys, tested_left_count);
    return keys[0];
  }
};

TEST_F(Teams, CallEveryCollectiveInPlace) {
  for (int number = 0; number < team_call_count; ++number) {
    const auto call = static_cast<team_call>(number);
    const team_case given = make_team_case(call, 5);
    const buffer items(given.items, 1);
    team_transform(backend(), items.data(), items.data(), items.size(), tested_team_size,
                   chosen_collective{call});
    EXPECT_TRUE(holds(items, given.expected)) << "call " << number;
  }
}

// It ends with no barrier of its own.
struct mirror_in_team {
  LANEFOLD_DEVICE std::int64_t operator()(std::int64_t index, int scale) const {
    auto& staged = team_memory<std::int64_t[256]>();
    staged[team_rank()] = index * scale;
    team_barrier();
    return staged[team_size() - 1 - team_rank()];
  }
};

TEST_F(Teams, TakeConsecutiveItemsAndHaveTheirOwnMemory) {
  for (const int size : {32, 64, 256}) {
    const std::int64_t count = std::int64_t{size} * (size == 64 ? many_teams : 3);
    const auto out = buffer<std::int64_t>::unwritten(count);
    team_transform(backend(), counting_iterator<std::int64_t>(0), constant_iterator(3), out.data(), count,
                   size, mirror_in_team{});
    EXPECT_TRUE(holds(out, tabulate(count, [&](std::int64_t index) { return 3 * (index ^ (size - 1)); })));
  }
}

struct scan_in_place {
  LANEFOLD_DEVICE void operator()(int& item) const { item = warp_inclusive_scan(item).prefix; }
};

TEST_F(Teams, AForEachGetsTheItemsThemselves) {
  const buffer items(std::vector(128, 1));
  team_for_each(backend(), items.data(), 128, 64, scan_in_place{});
  EXPECT_TRUE(
      holds(items, tabulate(128, [](std::int64_t index) { return static_cast<int>(index % 32 + 1); })));
}

TEST_F(Teams, RefuseSizesAndOverlapThatDoNotFit) {
  const buffer items(std::vector(200, 1));
  const auto mapping = [&](int shift, int count, int size) {
    return [=, &items] {
      team_transform(backend(), items.data(), items.data() + shift, count, size, chosen_collective{});
    };
  };
  for (const int size : {0, -32, 48, 288})
    EXPECT_TRUE(is_refused(mapping(0, 0, size), "a multiple of 32 up to 256"));
  EXPECT_TRUE(is_refused(mapping(0, 100, 96), "100 items do not make whole teams of 96"));
  EXPECT_TRUE(is_refused(mapping(1, 96, 96), "overlaps"));
  mapping(0, 0, 96)();
  EXPECT_TRUE(holds(items, std::vector(200, 1)));
}

TEST_F(BadTeams, ASortOfAnotherSizeIsReported) {
  const buffer items(std::vector(64, 1));
  const chosen_collective sort{team_call::block_sort};
  expect_fault([&] { team_transform(backend(), items.data(), items.data(), 64, 64, sort); },
               "as large as its memory states", "as large as its memory states");
}

#endif

}  // namespace
}  // namespace lanefold::test
