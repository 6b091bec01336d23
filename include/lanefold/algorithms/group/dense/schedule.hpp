// The launches of sums by integer keys. They must suit whatever number of groups the keys turn out to need.
#pragma once

#include <lanefold/algorithms/group/dense/job.hpp>
#include <lanefold/algorithms/group/sorted/schedule.hpp>
#include <lanefold/algorithms/group/sums/schedule.hpp>

namespace lanefold::detail {

// What the sums need only grows with the span, except after the first two of these.
template <class Measure>
int64 most_for_any_span(int64 count, int addend_bytes, const Measure& measure) {
  const int64 spans[] = {sum_layout::few_groups, bucket_groups, dense_layout{count}.most_keys()};
  int64 most = 0;
  for (const int64 span : spans) most = larger<int64>(most, measure(sum_layout{count, span, addend_bytes}));
  return most;
}

template <int AddendBytes, bool SortStepsDiffer>
uint32 dense_key_blocks(const tiling& tiles) {
  const int step = tiles.step - later_launches::of(tiles).first_step;
  if (step >= dense_steps) {
    tiling of_sort = tiles;
    of_sort.step -= dense_steps;
    return sorted_group_blocks<SortStepsDiffer>(of_sort);
  }
  if (step == measure_keys_step)
    return static_cast<uint32>(dense_layout{tiles.item_count}.measuring_blocks());
  if (step == join_spans_step) return key_table_layout::sample_items / max_block_threads;
  const key_table_layout table{tiles.item_count};
  if (step == hash_keys_step) return table.hashing_blocks();
  if (step == sort_lists_step || step == rank_keys_step) return static_cast<uint32>(table.parts());
  if (step == rank_lists_step) return static_cast<uint32>(table.parts() * key_table_layout::blocks_of_list);
  const int of_sums = step == write_keys_step ? write_sums_step : split_step + (step - split_keys_step);
  const auto blocks = [&](const sum_layout& layout) { return blocks_of_sums(layout, of_sums); };
  return static_cast<uint32>(most_for_any_span(tiles.item_count, AddendBytes, blocks));
}

inline uint8 dense_key_phase(const tiling& tiles) {
  tiling of_sort = tiles;
  of_sort.step -= dense_steps;
  return of_sort.step < later_launches::of(tiles).first_step ? dense_phase : sorted_group_phase(of_sort);
}

// The sums and the sort share their scratch, since only one of them runs.
template <int AddendBytes>
uint64 dense_scratch_bytes(int64 count, uint64 of_sort) {
  const int64 of_sums =
      most_for_any_span(count, AddendBytes, [](const sum_layout& layout) { return layout.scratch_bytes(); });
  const auto without_sort = static_cast<uint64>(key_table_layout{count}.size() + of_sums);
  return static_cast<uint64>(dense_layout{count}.size()) + larger(without_sort, of_sort);
}

template <int AddendBytes>
schedule dense_keys_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = sorted_groups_schedule<true>(sizes, items, device);
  if (!dense_layout{sizes.count}.is_tried()) return launch;
  launch.steps += dense_steps;
  launch.blocks_of_step = launch.blocks_of_step == sorted_group_blocks<true>
                              ? dense_key_blocks<AddendBytes, true>
                              : dense_key_blocks<AddendBytes, false>;
  launch.phase_of_step = dense_key_phase;
  const auto shared_bytes = [](const sum_layout& layout) { return layout.shared_bytes(); };
  launch.shared_bytes = larger(launch.shared_bytes,
                               static_cast<int>(most_for_any_span(sizes.count, AddendBytes, shared_bytes)));
  launch.scratch_bytes = dense_scratch_bytes<AddendBytes>(sizes.count, launch.scratch_bytes);
  return launch;
}

template <int AddendBytes>
uint64 dense_keys_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  const uint64 of_sort = sorted_groups_scratch_bound<true>(sizes, items, device);
  if (!dense_layout{sizes.count}.is_tried()) return of_sort;
  return with_alignment_slack(dense_scratch_bytes<AddendBytes>(sizes.count, of_sort));
}

constexpr scheduler dense_keys_scheduler(int key_bytes, int item_bytes, int accumulator_bytes) {
  scheduler algorithm =
      sorted_groups_scheduler<true>(key_bytes, 8 * key_bytes, item_bytes, accumulator_bytes);
  algorithm.plan = accumulator_bytes > 4 ? dense_keys_schedule<8> : dense_keys_schedule<4>;
  algorithm.scratch_bound = accumulator_bytes > 4 ? dense_keys_scratch_bound<8> : dense_keys_scratch_bound<4>;
  return algorithm;
}

}  // namespace lanefold::detail
