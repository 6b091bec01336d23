// A fold of sorted groups on CPU threads.
#pragma once

#include <lanefold/algorithms/fold/segmented/host.hpp>
#include <lanefold/algorithms/group/sorted/job.hpp>
#include <lanefold/algorithms/sort/radix_sort/host.hpp>

namespace lanefold::detail {

template <class T, class Groups, class In, class... Parts>
void run_on_host(const sorted_groups_job<T, Groups, In, Parts...>& job, const host_call& call) {
  using Key = typename group_key<Groups>::type;
  int64 runs = 0;
  if constexpr (!are_keyed<Groups>) runs = most_runs(call.count, job.groups.size());
  const host_buffer<Key> keys(call.count);
  const host_buffer<value_of<In>> items(call.count);
  const host_buffer<Key> run_keys(runs);
  const host_buffer<T> folds(runs);
  const sorted_arrays<Key, value_of<In>, T> arrays{keys.data(), items.data(), run_keys.data(), folds.data(),
                                                   &runs};

  run_on_host(sort_of<on_host>(job, arrays), call);
  run_on_host(reduce_of(job, arrays, call.count), call);
  if constexpr (!are_keyed<Groups>) {
    if (has_strays(arrays, job.groups.size())) report_stray<on_host>(job.groups, 0, call.count);
    for_each_block(call.with_count(job.groups.size()), small_host_block_items(sizeof(T)), block_order::any,
                   [&](const host_block& block, turnstile&) {
                     for (int64 group = block.first; group < block.end; ++group)
                       write_group<on_host>(job, arrays, group);
                   });
  }
}

}  // namespace lanefold::detail
