// A search for a first hit on CPU threads. Blocks start in order, and those past a hit do nothing.
#pragma once

#include <lanefold/algorithms/find/job.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>

namespace lanefold::detail {

inline void lower_atomically(int64& shared, int64 value) {
  int64 seen = __atomic_load_n(&shared, __ATOMIC_RELAXED);
  while (value < seen) {
    if (__atomic_compare_exchange_n(&shared, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) return;
  }
}

template <bool TestsNeighbours, class In, class... Parts>
void run_on_host(const find_job<TestsNeighbours, In, Parts...>& job, const host_call& call) {
  const int64 count = job.tested_count(call.count);
  int64 first_hit = count;
  const auto search = [&](const host_block& block, turnstile&) {
    if (__atomic_load_n(&first_hit, __ATOMIC_RELAXED) < block.first) return;
    const auto items = job.tested_items();
    for (int64 index = block.first; index < block.end; ++index) {
      if (on_host::test(job.test, access::read(items, index))) return lower_atomically(first_hit, index);
    }
  };
  for_each_block(call.with_count(count), host_block_items(sizeof(value_of<In>)), block_order::in_turn,
                 search);
  job.template write_answer<on_host>(first_hit, call.count);
}

}  // namespace lanefold::detail
