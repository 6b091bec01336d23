// Chooses, by what the first launches find, among sums by close keys, sums by far keys and a sort.
#pragma once

#include <lanefold/algorithms/group/dense/close_keys.hpp>
#include <lanefold/algorithms/group/dense/far_keys.hpp>
#include <lanefold/algorithms/group/sorted/kernel.hpp>

namespace lanefold::detail {

template <class T, class Job>
LANEFOLD_DEVICE void run_dense_step(const keyed_sums<T, Job>& sums, int step) {
  const close_keys<T, Job> by_span(sums);
  const far_keys<T, Job> by_table(sums);
  if (step == measure_keys_step) {
    by_table.clear_table();
    by_span.measure();
  } else if (step == join_spans_step) {
    if (!by_span.join_spans()) by_table.hash_sample();
  } else if (sums.facts().span > 0) {
    by_span.run(step);
  } else if (ballot(sums.facts().need_sort()) == 0) {
    by_table.run(step);
  }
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
