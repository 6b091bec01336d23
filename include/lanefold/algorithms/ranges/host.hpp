// A scan or reduce over segments that lie anywhere, on CPU threads. A short segment is one thread's, and all
// threads work on each long one.
#pragma once

#include <lanefold/algorithms/fold_host.hpp>
#include <lanefold/algorithms/ranges/job.hpp>

namespace lanefold::detail {

template <fold_kind Kind, class T, class Folder, class Out>
partial<T> carry_through_blocks(partial<T> carry, const Folder& folder, const Out& out, index_range items,
                                const host_call& call) {
  const auto do_block = [&](const host_block& block, turnstile& turns) {
    const index_range mine{items.first + block.first, items.first + block.end};
    const partial<T> total{folder.fold(mine.first, mine.end), true};
    if (!turns.wait(block.index)) return;
    [[maybe_unused]] const partial<T> before = carry;
    carry = folder.join(carry, total);
    turns.pass(block.index);
    if constexpr (Kind != fold_kind::reduce) carry_through<Kind>(before, folder, out, mine.first, mine.end);
  };
  for_each_block(call.with_count(items.end - items.first), host_block_items(sizeof(T)), block_order::in_turn,
                 do_block);
  return carry;
}

template <class T, fold_kind Kind, class Begins, class Ends, class In, class Out, class Op, class Init>
void run_on_host(const segmented_job<T, Kind, range_segments<Begins, Ends>, In, Out, Op, Init>& job,
                 const host_call& call) {
  const auto folder = make_host_folder<T>(job.in, job.op);
  const partial<T> start = start_on_host<T>(job.init);
  const auto is_long = [](index_range items) {
    return items.end - items.first > 4 * host_block_items(sizeof(T));
  };
  const auto finish = [&]([[maybe_unused]] int64 segment, [[maybe_unused]] const partial<T>& sum) {
    if constexpr (Kind == fold_kind::reduce) {
      if (sum.exists || has_empty_fold<T, Op, Init>) access::write(job.out, segment, sum.value);
    }
  };

  // A block has a block's worth of items if the segments cover them all once.
  const int64 usual_length = larger<int64>(call.count / larger<int64>(job.segments.count, 1), 1);
  const int64 block_segments = divide_up(small_host_block_items(sizeof(T)), usual_length);
  bool has_long_segments = false;
  const auto do_short_segments = [&](const host_block& block, turnstile&) {
    for (int64 segment = block.first; segment < block.end; ++segment) {
      const index_range items = items_of<on_host>(job.segments, segment, call.count);
      if (is_long(items)) {
        __atomic_store_n(&has_long_segments, true, __ATOMIC_RELAXED);
      } else {
        finish(segment, carry_through<Kind>(start, folder, job.out, items.first, items.end));
      }
    }
  };
  for_each_block(call.with_count(job.segments.count), block_segments, block_order::in_turn,
                 do_short_segments);

  for (int64 segment = 0; has_long_segments && segment < job.segments.count; ++segment) {
    const index_range items = items_of<on_host>(job.segments, segment, call.count);
    if (is_long(items)) finish(segment, carry_through_blocks<Kind>(start, folder, job.out, items, call));
  }
}

}  // namespace lanefold::detail
