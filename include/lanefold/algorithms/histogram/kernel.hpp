// A privatized histogram. One launch clears the counters, and in the next each block tallies its tile in
// shared memory and adds that to them. Integer sums do not depend on their order, so the atomics are
// reproducible.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/histogram/job.hpp>
#include <lanefold/collectives/warp_tile.hpp>

namespace lanefold::detail {

template <class Out>
LANEFOLD_DEVICE auto* counters_of(const Out& out, const tiling& tiles) {
  if constexpr (counts_in_place<Out>) {
    return reinterpret_cast<conditional<sizeof(*out) == 4, uint32, uint64>*>(out);
  } else {
    return tiles.records;
  }
}

template <class Out>
LANEFOLD_DEVICE void add_to_bin(const Out& out, int bin, uint32 amount, const tiling& tiles) {
  auto* const counter = counters_of(out, tiles) + bin;
  if constexpr (sizeof(*counter) == 4) {
    // Waiting for an atomic's answer costs time, so it is asked for only where a count could wrap.
    constexpr int64 largest = (int64{1} << digits_of(number_of<value_of<Out>>())) - 1;
    if (tiles.item_count > largest) {
      return check_integer_fits<value_of<Out>>(int64{atomic_add(counter, amount)} + amount);
    }
  }
  atomic_add(counter, plain<decltype(*counter)>{amount});
}

template <class Bins, class In, class Out>
LANEFOLD_DEVICE void tally_tile(const Bins& bins, const In& in, const Out& out, const tiling& tiles) {
  using sample_type = value_of<In>;
  const auto binning = binning_of<in_kernel, sample_type>(bins);
  const int slots = slot_count(sizeof(sample_type), bins.count);
  const int copies = slot_copies(slots);
  if (copies == 0) {
    return for_each_item<access::packets<In>().length, 1>(in, tiles, [&](const sample_type& sample) {
      if (const int bin = binning(sample); bin != no_bin) add_to_bin(out, bin, 1, tiles);
    });
  }

  auto* const tallies = reinterpret_cast<uint32*>(shared_memory());
  for (int index = thread_index(); index < slots * copies; index += block_threads()) tallies[index] = 0;
  sync_block();

  const int copy = lane_index() & (copies - 1);
  for_each_item(in, tiles, [&](const sample_type& sample) {
    const int slot = slot_of(binning, sample);
    if (slot != no_bin) atomic_add(tallies + (slot * copies + copy), uint32{1});
  });
  sync_block();

  for (int slot = thread_index(); slot < slots; slot += block_threads()) {
    // Each lane starts from another copy, which avoids bank conflicts.
    uint32 tally = 0;
    for (int step = 0; step < copies; ++step)
      tally += tallies[slot * copies + ((copy + step) & (copies - 1))];
    const int bin = tally > 0 ? bin_of_slot<sample_type>(binning, slot) : no_bin;
    if (bin != no_bin) add_to_bin(out, bin, tally, tiles);
  }
}

template <class Bins, class In, class Out>
LANEFOLD_DEVICE void run_kernel(const histogram_job<Bins, In, Out>& job, const tiling& tiles) {
  auto* const counters = counters_of(job.out, tiles);
  wait_for_earlier_kernels();
  if (tiles.step == tally_step) return tally_tile(job.bins, job.in, job.out, tiles);

  for (int64 bin = launch_thread_index(); bin < job.bins.count; bin += launch_threads(tiles)) {
    if (tiles.step == clear_step) {
      check_bin(job.bins, bin);
      store_aligned(reinterpret_cast<uint8*>(counters + bin), raw<sizeof *counters>{});
    } else if constexpr (!counts_in_place<Out>) {
      access::store_item(exact_output(job.out), bin, static_cast<int64>(counters[bin]));
    }
  }
}

}  // namespace lanefold::detail
