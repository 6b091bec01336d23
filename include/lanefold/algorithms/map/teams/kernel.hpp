// A block is one team, so the op's shared variables are that team's alone. It goes through its tile in rounds
// of one item for each thread.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/algorithms/map/teams/job.hpp>
#include <lanefold/algorithms/map/transform/kernel.hpp>

namespace lanefold::detail {

template <class Inputs, class Out, class Op>
LANEFOLD_DEVICE const Inputs& input_of(const transform_job<1, Inputs, Out, Op>& job) {
  return job.inputs;
}

template <bool GivesCopies, class In, class Function>
LANEFOLD_DEVICE const In& input_of(const for_each_job<GivesCopies, In, Function>& job) {
  return job.in;
}

template <class Inputs, class Out, class Op>
LANEFOLD_DEVICE void map_item(const transform_job<1, Inputs, Out, Op>& job, int64 index) {
  access::store_item(job.out, index, apply_in_kernel(job.op, access::load_item(job.inputs, index)));
}

template <bool GivesCopies, class In, class Function>
LANEFOLD_DEVICE void map_item(const for_each_job<GivesCopies, In, Function>& job, int64 index) {
  if constexpr (GivesCopies) {
    const value_of<In> item = access::load_item(job.in, index);
    in_kernel::visit(job.function, &item, 0);
  } else {
    in_kernel::visit(job.function, job.in, index);
  }
}

// The count is a multiple of the block's threads, so they all leave the loop in the same round.
template <class Job>
LANEFOLD_DEVICE void run_kernel(const team_job<Job>& teams, const tiling& tiles) {
  const int tile_items = block_threads() * tiles.items_per_thread;
  const int64 first = int64{block_index()} * tile_items;
  const int64 end = smaller(first + tile_items, tiles.item_count);
  wait_for_earlier_kernels();
  prefetch_ahead(input_of(teams.job), tiles, tile_of_warp(tiles));
  LANEFOLD_KEEP_ROLLED
  for (int64 index = first + thread_index(); index < end; index += block_threads()) {
    map_item(teams.job, index);
    sync_block();  // The next round uses the same shared variables.
  }
}

}  // namespace lanefold::detail
