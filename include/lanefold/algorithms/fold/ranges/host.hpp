// A scan or reduce over segments that lie anywhere, on CPU threads. A short segment is one thread's, and all
// threads work on each long one.
#pragma once

#include <lanefold/algorithms/fold/fold_host.hpp>
#include <lanefold/algorithms/fold/ranges/claims.hpp>
#include <lanefold/algorithms/framework/host_buffer.hpp>

namespace lanefold::detail {

template <fold_kind Kind, class T, class Folder, class Out>
partial<sum_of<Folder>> carry_through_blocks(const partial<sum_of<Folder>>& start, const Folder& folder,
                                             const Out& out, index_range items, const host_call& call) {
  running_fold<Folder> carry(start);
  const auto do_block = [&](const host_block& block, turnstile& turns) {
    const index_range mine{items.first + block.first, items.first + block.end};
    const sum_of<Folder> total = folder.fold(mine.first, mine.end);
    if (!turns.wait(block.index)) return;
    [[maybe_unused]] const auto before = carry.so_far(folder);
    carry.append(folder, total);
    turns.pass(block.index);
    if constexpr (Kind != fold_kind::reduce) carry_through<Kind>(before, folder, out, mine.first, mine.end);
  };
  for_each_block(call.with_count(items.end - items.first), host_block_items(sizeof(T)), block_order::in_turn,
                 do_block);
  return carry.so_far(folder);
}

// This check runs before the work, so that bad segments cost a scan in place none of its items.
template <class Segments>
void check_disjoint_ranges(const Segments& segments, const host_call& call) {
  const auto for_each_range = [&](const auto& visit) {
    const auto visit_block = [&](const host_block& block, turnstile&) {
      for (int64 segment = block.first; segment < block.end; ++segment) visit(segment);
    };
    for_each_block(call.with_count(segments.count), small_host_block_items(sizeof(int64)), block_order::any,
                   visit_block);
  };
  bool is_disordered = false;
  for_each_range([&](int64 segment) {
    check_range<on_host>(segments, segment, call.count);
    const bool is_news =
        is_out_of_order<on_host>(segments, segment) && !__atomic_load_n(&is_disordered, __ATOMIC_RELAXED);
    if (is_news) __atomic_store_n(&is_disordered, true, __ATOMIC_RELAXED);
  });
  if (!is_disordered) return;

  const host_buffer<uint64> claims(claim_words(call.count));
  for (int64 word = 0; word < claim_words(call.count); ++word) claims.data()[word] = 0;
  const auto set_bits = [&](int64 word, uint64 bits) {
    return __atomic_fetch_or(claims.data() + word, bits, __ATOMIC_RELAXED);
  };
  for_each_range([&](int64 segment) {
    const index_range items = items_of<on_host>(segments, segment, call.count);
    const index_range words = claim_words_of(items);
    for (int64 word = words.first; word < words.end; ++word) claim_items(segment, items, word, set_bits);
  });
}

template <class T, fold_kind Kind, class Segments, class... Parts>
  requires has_ranges<Segments>
void run_on_host(const segmented_job<T, Kind, Segments, Parts...>& job, const host_call& call) {
  const auto& ranges = as_given(job.segments);
  if constexpr (Kind != fold_kind::reduce) check_disjoint_ranges(ranges, call);
  const auto folder = make_host_folder<T, Kind>(job.in, job.op);
  const auto items_in = [&](int64 segment) {
    return placed<on_host>(job.segments, segment, items_of<on_host>(ranges, segment, call.count), call.count);
  };
  const auto is_long = [](index_range items) {
    return items.end - items.first > 4 * host_block_items(sizeof(T));
  };
  const auto finish = [&](int64 segment, const auto& sum) {
    if (sum.exists) return write_segment<on_host>(job, segment, detail::convert<T>(sum.value));
    write_empty_segment<on_host>(job, segment, segment);
  };

  // A block has a block's worth of items if the segments cover them all once.
  const int64 usual_length = larger<int64>(call.count / larger<int64>(ranges.count, 1), 1);
  const int64 block_segments = divide_up(small_host_block_items(sizeof(T)), usual_length);
  bool has_long_segments = false;
  const auto do_short_segments = [&](const host_block& block, turnstile&) {
    for (int64 segment = block.first; segment < block.end; ++segment) {
      if constexpr (Kind == fold_kind::reduce) check_range<on_host>(ranges, segment, call.count);
      const index_range items = items_in(segment);
      if (is_long(items)) {
        __atomic_store_n(&has_long_segments, true, __ATOMIC_RELAXED);
      } else {
        finish(segment, carry_through<Kind>(folder.start_from(job.init, segment), folder, job.out,
                                            items.first, items.end));
      }
    }
  };
  for_each_block(call.with_count(ranges.count), block_segments, block_order::in_turn, do_short_segments);

  for (int64 segment = 0; has_long_segments && segment < ranges.count; ++segment) {
    const index_range items = items_in(segment);
    if (is_long(items))
      finish(segment, carry_through_blocks<Kind, T>(folder.start_from(job.init, segment), folder, job.out,
                                                    items, call));
  }
}

}  // namespace lanefold::detail
