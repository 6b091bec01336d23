// Copies one leaf of an open-ended output back from temporary memory. The output may end with its last
// result, and only the job's counts say which that is. On a GPU the host cannot wait for them.
#pragma once

#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/algorithms/select/shared_buffer.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

struct moved_items {
  uint8* to;
  const uint8* from;
  int64 step;
  int item_bytes;
  int64 capacity;

  LANEFOLD_HOST_DEVICE void copy(int64 index) const {
    const int64 offset = index * step;
    const bool is_in_words = (reinterpret_cast<uint64>(to + offset) | item_bytes) % sizeof(uint32) == 0;
    return is_in_words ? copy_in_units<sizeof(uint32)>(offset) : copy_in_units<1>(offset);
  }

 private:
  template <int Bytes>
  LANEFOLD_HOST_DEVICE void copy_in_units(int64 offset) const {
    for (int64 at = offset; at < offset + item_bytes; at += Bytes) {
      __builtin_memcpy(__builtin_assume_aligned(to + at, Bytes), __builtin_assume_aligned(from + at, Bytes),
                       Bytes);
    }
  }
};

// `outs` are the parts of a partition, which could not be seen to meet while one lay elsewhere.
template <class Count, class... Outs>
struct copy_results_job {
  static constexpr int parts = larger<int>(sizeof...(Outs), 1);

  moved_items items;
  int part;
  const Count* counts;
  tuple<bounded_output<Outs>...> outs;

  // A partition's last part gets the items that are left.
  [[nodiscard]] LANEFOLD_HOST_DEVICE part_sizes<parts> sizes(int64 item_count) const {
    part_sizes<parts> found{};
    found.of[parts - 1] = item_count;
    for (int each = 0; each < larger(parts - 1, 1); ++each) {
      found.of[each] = static_cast<int64>(counts[each]);  // NOLINT(bugprone-signed-char-misuse): a number
      if (parts > 1) found.of[parts - 1] -= found.of[each];
    }
    return found;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 results(int64 item_count) const {
    return smaller(sizes(item_count).of[part], items.capacity);
  }
};

template <class... Parts>
LANEFOLD_DEVICE void run_kernel(const copy_results_job<Parts...>& job, const tiling& tiles) {
  wait_for_earlier_kernels();
  if (launch_thread_index() == 0) check_parts_stay_apart(job, job.sizes(tiles.item_count));
  const int64 results = job.results(tiles.item_count);
  for (int64 index = launch_thread_index(); index < results; index += launch_threads(tiles))
    job.items.copy(index);
}

template <class... Parts>
void run_on_host(const copy_results_job<Parts...>& job, const host_call& call) {
  check_parts_stay_apart(job, job.sizes(call.count));
  const host_call results = call.with_count(job.results(call.count));
  for_each_block(results, small_host_block_items(job.items.item_bytes), block_order::any,
                 [&](const host_block& block, turnstile&) {
                   const moved_items items = job.items;  // No store can change it.
                   for (int64 index = block.first; index < block.end; ++index) items.copy(index);
                 });
}

// Its threads use a grid-stride loop, so any number of them will do.
inline schedule copy_results_schedule(int64 count, const tuning& device) {
  constexpr int items_per_thread = 4;
  const int64 most_items = int64{64} * device.filling_tiles * device.threads * items_per_thread;
  schedule launch = cut_into_tiles(smaller(count, most_items), device.threads, items_per_thread);
  launch.tiles.item_count = count;
  return launch;
}

}  // namespace lanefold::detail
