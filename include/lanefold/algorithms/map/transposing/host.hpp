// A transposing transform on CPU threads. It goes tile by tile, so that a transposed operand's cache lines
// are used up before they are evicted.
#pragma once

#include <lanefold/algorithms/map/transform/host.hpp>
#include <lanefold/algorithms/map/transposing/job.hpp>

namespace lanefold::detail {

template <uint64 Turned, class Transform>
void run_on_host(const transposing_job<Turned, Transform>& job, const host_call& call) {
  const int64 height = job.matrices.height;
  const int64 width = job.matrices.width;
  if (height == 0) return run_on_host(job.transform, call);

  constexpr int64 side = 64;
  const int64 tiles_across = divide_up(width, side);
  const int64 tiles_down = divide_up(height, side);
  const auto transform_tile = [&](const host_block& tile, turnstile&) {
    const int64 band = tile.index / tiles_across;
    const int64 top = band % tiles_down * side;
    const int64 left = tile.index % tiles_across * side;
    for (int64 row = top; row < smaller(top + side, height); ++row) {
      const int64 first = (band / tiles_down * height + row) * width + left;
      transform_block(job.transform, host_block{tile.index, first, first + smaller(side, width - left)});
    }
  };
  const int64 tiles = call.count / (height * width) * tiles_down * tiles_across;
  for_each_block(call.with_count(tiles), 1, block_order::any, transform_tile);
}

}  // namespace lanefold::detail
