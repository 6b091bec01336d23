// Sums by group on CPU threads. Each block adds its items into sums of its own, floats in double precision.
#pragma once

#include <lanefold/algorithms/framework/host_buffer.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/group/sums/job.hpp>

namespace lanefold::detail {

template <class T, class... Parts>
void run_on_host(const group_sums_job<T, Parts...>& job, const host_call& call) {
  constexpr int64 most_blocks = 256;
  const auto numbers = numbers_of<on_host>(job.groups);
  const int64 size = job.groups.size();
  // A block has more items than sums, so that those cost little time and memory.
  const int64 block_items =
      larger(larger(host_block_items(sizeof(T)), 4 * size), divide_up(call.count, most_blocks));
  const int64 blocks = divide_up(call.count, block_items);
  const host_buffer<wide_sum<T>> sums(blocks * size);

  for_each_block(call, block_items, block_order::any, [&](const host_block& block, turnstile&) {
    wide_sum<T>* const mine = sums.data() + block.index * size;
    for (int64 group = 0; group < size; ++group) mine[group] = 0;
    for (int64 index = block.first; index < block.end; ++index) {
      if (const int64 group = numbers[index]; group < size) {
        mine[group] += addend_of<T>(access::read(job.in, index));
      } else {
        report_stray<on_host>(job.groups, index, index + 1);
      }
    }
  });

  const auto write_sums = [&](const host_block& groups, turnstile&) {
    for (int64 group = groups.first; group < groups.end; ++group) {
      wide_sum<T> sum = 0;
      for (int64 block = 0; block < blocks; ++block) sum += sums.data()[block * size + group];
      access::write(job.out, group, finished_sum<on_host, T>(sum, job.init, group));
    }
  };
  for_each_block(call.with_count(size), small_host_block_items(sizeof(T)), block_order::any, write_sums);
}

}  // namespace lanefold::detail
