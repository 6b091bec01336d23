// Chooses, by what the first launches find, among sums by close keys, sums by far keys and a sort.
#pragma once

#include <lanefold/algorithms/group/dense/close_keys.hpp>
#include <lanefold/algorithms/group/dense/far_keys.hpp>
#include <lanefold/algorithms/group/dense/key_numbers.hpp>
#include <lanefold/algorithms/group/sorted/kernel.hpp>

namespace lanefold::detail {

template <class T, class Job>
LANEFOLD_DEVICE void run_step_of_sums(const keyed_sums<T, Job>& sums, int step, bool are_close) {
  const close_keys<T, Job> by_span(sums);
  const far_keys<T, Job> by_table(sums);
  const int64 count = sums.tiles.item_count;
  const sum_layout layout{count, are_close ? by_span.groups() : by_table.groups(), sizeof(addend<T>)};
  const sum_scratch<T> scratch{layout, sums.free_scratch() + key_table_layout{count}.size()};
  const key_numbers numbers(are_close, by_span.numbers(), by_table.numbers());
  const group_adder<T, plain<decltype(numbers)>, decltype(sums.job.in)> adder{numbers, sums.job.in, scratch,
                                                                              0};
  const auto never = [](index_range) {};

  if (step == add_keys_step) {
    adder.add(never, are_close, [&](const auto& table, uint32 bucket) { by_span.mark_keys(table, bucket); });
  } else if (step == write_keys_step) {
    adder.for_each_sum(sums.tiles, [&](int64 group, wide_sum<T> sum) {
      return are_close ? by_span.write(group, sum) : by_table.write(group, sum);
    });
  } else if (layout.is_split()) {
    if (step == split_keys_step) return adder.split(never);
    if (static_cast<int>(block_index()) < layout.buckets_of_round(0)) share_out(scratch, block_index());
  }
}

template <class T, class Job>
LANEFOLD_DEVICE void run_dense_step(const keyed_sums<T, Job>& sums, int step) {
  const close_keys<T, Job> by_span(sums);
  const far_keys<T, Job> by_table(sums);
  if (step == measure_keys_step) {
    by_table.table().clear(sums.tiles);
    return by_span.measure();
  }
  if (step == join_spans_step) {
    if (!by_span.join_spans()) by_table.hash_sample();
    return;
  }

  // While keys are hashed, the lanes of a warp might not agree on that.
  if (ballot(sums.facts().need_sort()) != 0) return;
  const bool are_close = sums.facts().span > 0;
  if (step == rank_keys_step) return are_close ? by_span.rank() : by_table.write_keys();
  if (step >= split_keys_step) return run_step_of_sums(sums, step, are_close);
  if (are_close) return;
  if (step == hash_keys_step) return by_table.hash_keys();
  if (step == sort_lists_step) return by_table.table().sort_list(block_index());
  by_table.table().rank_list(block_index());
}

template <class T, class... Parts, class Tiling>
LANEFOLD_DEVICE void run_kernel(const dense_keys_job<sorted_groups_job<T, Parts...>>& dense,
                                const Tiling& tiles) {
  Tiling of_sort = tiles;
  if (dense_layout{tiles.item_count}.is_tried()) {
    const keyed_sums<T, sorted_groups_job<T, Parts...>> sums{dense.job, tiles};
    const int step = tiles.step - later_launches::of(tiles).first_step;
    wait_for_earlier_kernels();
    if (tiles.phase == dense_phase && step < dense_steps) return run_dense_step(sums, step);
    if (!sums.facts().need_sort()) return;
    of_sort.step -= dense_steps;
    of_sort.records = reinterpret_cast<uint64*>(sums.free_scratch());
  }
  run_kernel(dense.job, of_sort);
}

}  // namespace lanefold::detail
