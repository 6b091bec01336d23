// Schedules are pure functions, so their promises can be checked for any size without running anything.
#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <lanefold/lanefold.hpp>
#include <lanefold/sort.hpp>

namespace lanefold::detail {
namespace {

constexpr int verdict_bytes = sizeof(fault*);  // A plan with checks adds them to its shared memory.

struct scheduled_algorithm {
  std::string name;
  scheduler algorithm;
  int64 extent = 0;
  int64 width = 0;
  int64 count_step = 1;
  int scratch_percent = 1;
};

std::vector<scheduled_algorithm> algorithms_for(int bytes) {
  const int length = packet_length_of(bytes);
  const fold_types types{bytes, smaller(lowest_bit(bytes), 8), bytes, smaller(lowest_bit(bytes), 8), length,
                         bytes};
  const int column_percent = bytes <= 16 ? 3 : 12;
  return {
      {"offsets", offset_scheduler(bytes, true), 1000},
      {"fixed", fixed_scheduler(types, true), 16},
      {"reduce along rows", fixed_scheduler(types, true), 70'001},
      {"scan along rows", fixed_scheduler(types, false), 12'001},
      {"keys", key_scheduler(bytes)},
      {"ranges", range_scheduler(bytes, true), 1000},
      {"short columns", column_scheduler<false>(types, false), 33, 5, int64{33} * 5, column_percent},
      {"long columns", column_scheduler<false>(types, false), 4099, 1, 4099, column_percent},
      {"wide columns", column_scheduler<false>(types, false), 4099, 512, int64{4099} * 512, column_percent},
      {"segments of rows", column_scheduler<true>(types, true), 1000, 512, 512, column_percent},
      {"select", select_scheduler(1, bytes, 1)},
      {"three parts", select_scheduler(3, bytes, 0)},
      {"reduce by key", reduce_by_key_scheduler(4, bytes)},
      {"reduce by wide keys", reduce_by_key_scheduler(bytes, bytes), 0, 0, 1,
       2},  // It reads twice the bytes.
      {"run lengths", run_length_scheduler(bytes)},
      {"search", search_scheduler(bytes, 4), 1 << 20},
      {"histogram", histogram_scheduler<false>(smaller(bytes, 8), length), 12'288}};
}

using size_visitor = std::function<void(const scheduler&, const call_sizes&, int64 promised_scratch)>;

// Each algorithm's counts rise.
void for_each_size(const size_visitor& visit) {
  for (const int bytes : {1, 3, 4, 8, 12, 32, 100, 512}) {
    for (const scheduled_algorithm& each : algorithms_for(bytes)) {
      for (int64 steps = 0; steps * each.count_step * bytes < int64{1} << 37; steps += steps / 7 + 1) {
        const int64 count = steps * each.count_step;
        SCOPED_TRACE(each.name + ", " + std::to_string(count) + " items of " + std::to_string(bytes) +
                     " bytes");
        visit(each.algorithm, {count, each.extent, each.width},
              count * bytes / 100 * each.scratch_percent + (each.scratch_percent << 20));
        if (testing::Test::HasFailure()) return;
      }
    }
  }
}

TEST(Schedules, ScratchIsASmallPartOfTheInput) {
  for_each_size([](const scheduler& algorithm, const call_sizes& sizes, int64 promised) {
    EXPECT_LE(algorithm.scratch_bound(sizes, algorithm.items, hopper_tuning), promised);
  });
}

TEST(Schedules, ASortNeedsOneCopyOfItsDataAndAFifth) {
  constexpr int64 count = 1 << 26;
  for (const int key_bytes : {1, 2, 3, 4, 8, 12, 16, 20, 32}) {
    for (const int value_bytes : {0, 1, 2, 4, 8, 16, 31, 32, 512}) {
      const item_facts items = sort_facts(key_bytes, 1, value_bytes, 1);
      const int64 data_bytes = count * (key_bytes + value_bytes);
      for (const scheduler& algorithm :
           {radix_scheduler<sort_segments::none>(items, 8 * key_bytes),
            merge_scheduler<sort_segments::none>(items), merge_scheduler<sort_segments::offsets>(items)}) {
        EXPECT_LE(algorithm.scratch_bound(count, items, hopper_tuning),
                  data_bytes + larger(data_bytes / 5, count / 2) + (4 << 20))
            << key_bytes << " and " << value_bytes << " bytes";
        EXPECT_LE(algorithm.plan(count, items, portable_tuning).shared_bytes, (64 << 10) - verdict_bytes);
        EXPECT_LE(algorithm.plan(count, items, tuning_for_later_cards_too(90)).shared_bytes,
                  (99 << 10) - verdict_bytes);
      }
    }
  }
}

TEST(Schedules, TheBoundCoversEverySmallerCount) {
  for (const tuning& device : {hopper_tuning, portable_tuning}) {
    uint64 most_needed = 0;
    for_each_size([&](const scheduler& algorithm, const call_sizes& sizes, int64) {
      const uint64 needed =
          with_alignment_slack(algorithm.plan(sizes, algorithm.items, device).scratch_bytes);
      most_needed = sizes.count == 0 ? needed : larger(most_needed, needed);
      EXPECT_GE(algorithm.scratch_bound(sizes, algorithm.items, device), most_needed);
    });
  }
}

TEST(Schedules, TilesFitTheSharedMemoryOfTheirCards) {
  for_each_size([](const scheduler& algorithm, const call_sizes& sizes, int64) {
    EXPECT_LE(algorithm.plan(sizes, algorithm.items, hopper_tuning).shared_bytes,
              (227 << 10) - verdict_bytes);
    EXPECT_LE(algorithm.plan(sizes, algorithm.items, tuning_for_later_cards_too(90)).shared_bytes,
              (99 << 10) - verdict_bytes);
    EXPECT_LE(algorithm.plan(sizes, algorithm.items, portable_tuning).shared_bytes,
              (64 << 10) - verdict_bytes);
  });
}

}  // namespace
}  // namespace lanefold::detail
