// A check on the GPU. All threads look for the first fault, and then one describes it.
#pragma once

#include <lanefold/algorithms/framework/check/job.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

// A fault's key orders it by its check, then by its position.
inline constexpr int position_bits = 56;
inline constexpr uint64 no_fault_key = ~uint64{0};

template <class Check>
LANEFOLD_DEVICE void run_check(const Check& check, int number, int64 items, const tiling& tiles) {
  auto* const memory = reinterpret_cast<check_memory*>(tiles.records);
  if (tiles.step == search_step) {
    const int64 end = check.positions(items);
    int64 position = launch_thread_index();
    while (position < end && !check.at(position, items).exists()) position += launch_threads(tiles);
    const uint64 key = static_cast<uint64>(number) << position_bits | static_cast<uint64>(position);
    if (position < end) atomic_minimum(&memory->first_key, key);
  } else if (launch_thread_index() == 0 && static_cast<int>(memory->first_key >> position_bits) == number) {
    const uint64 position = memory->first_key & ((uint64{1} << position_bits) - 1);
    memory->first = {check.at(static_cast<int64>(position), items), number};
  }
}

template <class Checks, int... Number>
LANEFOLD_DEVICE void run_checks(const Checks& checks, int64 items, const tiling& tiles,
                                index_list<Number...>) {
  (run_check(get<Number>(checks), Number, items, tiles), ...);
}

template <class Source, class... Checks>
LANEFOLD_DEVICE void run_kernel(const check_job<Source, Checks...>& job, const tiling& tiles) {
  static_assert(sizeof...(Checks) < no_fault_key >> position_bits);
  wait_for_earlier_kernels();
  if (tiles.step != reset_step) {
    run_checks(job.checks, job.item_count(tiles.item_count), tiles, make_index_list<sizeof...(Checks)>{});
  } else if (launch_thread_index() == 0) {
    *reinterpret_cast<check_memory*>(tiles.records) = {finding{}, no_fault_key};
  }
}

}  // namespace lanefold::detail
