// A block stages the keys of its piece at the start of shared memory, as a run for each input.
#pragma once

#include <lanefold/algorithms/merge/pieces.hpp>
#include <lanefold/collectives/serial_merge.hpp>

namespace lanefold::detail {

template <class Left, class Right>
LANEFOLD_DEVICE value_of<Left> load_from_piece(const two_inputs<Left, Right>& in, const path_piece& piece,
                                               int offset) {
  const bool is_left = offset < piece.left_count;
  const int index = is_left ? offset : offset - piece.left_count;
  if constexpr (is_pointer<Left> && is_same<Left, Right>) {
    // Choosing the address leaves no branch between a thread's loads.
    const Left left = in.left + piece.first.left;
    const Left right = in.right + piece.first.right;
    return access::load_item(is_left ? left : right, index);
  } else {
    if (is_left) return access::load_item(in.left, piece.first.left + index);
    return access::load_item(in.right, piece.first.right + index);
  }
}

// Whether an input can be copied to shared memory as bytes, from any of its items on.
template <class In, class T = value_of<In>>
inline constexpr bool is_plain_run =
    is_pointer<In> && !has_bools<T> && alignof(T) == sizeof(T) && sizeof(T) <= widest_access;

// The keys of this block's piece, and later its results.
template <class Job>
LANEFOLD_DEVICE staged_items<typename Job::key> staged_keys() {
  return staged_items<typename Job::key>(shared_once(shared_memory()));
}

// Starts to copy some items to the first place from `earliest` on that lies in a line as they do.
template <int Threads, class T>
LANEFOLD_DEVICE staged_run copy_run(const T* items, int count, const staged_items<T>& staged, int earliest) {
  constexpr int length = widest_access / sizeof(T);
  constexpr int line_items = cache_line_bytes / sizeof(T);
  const auto skew = static_cast<int>(address_of(items) / sizeof(T) % line_items);
  const int first = earliest + ((skew - earliest) & (line_items - 1));
  LANEFOLD_KEEP_ROLLED
  for (int offset = thread_index() * length - skew; offset + length <= count; offset += Threads * length) {
    if (offset < 0) continue;
    copy_async(staged.address((first + offset) * int{sizeof(T)}),
               reinterpret_cast<const uint8*>(items + offset));
  }
  return {first, first + count};
}

// Stages the few items at the ends of a run that fill no whole access. Every lane must call it.
template <class T>
LANEFOLD_DEVICE void stage_loose_items(const T* items, const staged_items<T>& staged, staged_run run) {
  constexpr int length = widest_access / sizeof(T);
  const int head = smaller(-run.first & (length - 1), run.count());
  if (const auto loose = static_cast<int>(loose_item_of_lane<length>(head, run.count())); loose < run.count())
    staged.set(run.first + loose, access::load_item(items, loose));
}

// The piece must have items. Every thread must call it.
template <class Job>
LANEFOLD_DEVICE staged_runs stage_piece(const Job& job, const path_pieces<Job>& pieces,
                                        const path_piece& piece) {
  using Key = typename Job::key;
  constexpr int threads = Job::shape().threads();
  const staged_items<Key> staged = staged_keys<Job>();
  staged_runs runs{{0, piece.left_count}, {piece.left_count, piece.count}};
  if constexpr (is_plain_run<decltype(job.keys.left)> && is_plain_run<decltype(job.keys.right)>) {
    const Key* const left = job.keys.left + piece.first.left;
    const Key* const right = job.keys.right + piece.first.right;
    runs.left = copy_run<threads>(left, runs.left.count(), staged, 0);
    runs.right = copy_run<threads>(right, runs.right.count(), staged, runs.left.end);
    if (warp_index() == 0) stage_loose_items(left, staged, runs.left);
    if (warp_index() == 1) stage_loose_items(right, staged, runs.right);
  } else {
    constexpr int rows = Job::shape().items_per_thread();
    const auto offset_of = [](int row) { return row * threads + thread_index(); };
    const auto loaded = make_packet<Key, rows>(
        [&](int row) { return load_from_piece(job.keys, piece, smaller(offset_of(row), piece.count - 1)); });
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) staged.set(offset_of(row), loaded[row]);
  }
  if (warp_index() == threads / warp_lanes - 1) pieces.prefetch_later();
  wait_for_copies();
  sync_block();
  return runs;
}

// Where this thread's part of the staged piece begins.
template <class Job>
LANEFOLD_DEVICE path_cut<int> cut_of_thread(const Job& job, staged_runs runs) {
  using Key = typename Job::key;
  constexpr path_tile shape = Job::shape();
  const staged_items<Key> staged = staged_keys<Job>();
  const auto left_key = [&](int index) { return staged.get(runs.left.first + index); };
  const auto right_key = [&](int index) { return staged.get(runs.right.first + index); };
  const auto is_less = [&](const Key& a, const Key& b) { return goes_before<in_kernel>(job.less, a, b); };
  const path_cut<int> counts{runs.left.count(), runs.right.count()};
  const int taken = smaller(thread_index() * shape.items_per_thread(), counts.left + counts.right);
  const path_cut<int> cut = merge_cut(taken, counts, shape.items() / 2, left_key, right_key, is_less);
  if constexpr (shape.keeps_pairs) {
    return balanced_cut(cut, counts, left_key, right_key, is_less);
  } else {
    return cut;
  }
}

// The part of the staged keys' memory in which this warp puts its results.
template <class Job>
LANEFOLD_DEVICE staged_items<typename Job::key> results_of_warp() {
  constexpr int warp_bytes = warp_lanes * Job::shape().items_per_thread() * Job::shape().key_bytes;
  return staged_items<typename Job::key>(shared_memory() + warp_index() * warp_bytes);
}

}  // namespace lanefold::detail
