// How a transposing transform is cut into square tiles.
#pragma once

#include <lanefold/algorithms/map/transform/schedule.hpp>
#include <lanefold/algorithms/map/transposing/job.hpp>
#include <lanefold/iterators/layout_setup.hpp>

namespace lanefold::detail {

// Which of a transform's inputs, and then whether its output, may go through shared memory.
struct turned_operands {
  uint64 places = 0;
  int bytes = 0;
  int operands = 0;

  // An operand whose items would make a tile too large for shared memory is left as it is.
  constexpr void add(bool may_be_transposed, int item_bytes) {
    constexpr int max_bytes = 32;
    if (may_be_transposed && bytes + item_bytes <= max_bytes && operands < 64) {
      places |= uint64{1} << operands;
      bytes += item_bytes;
    }
    ++operands;
  }

  // With no input there is only the output's order, which the plain kernel takes as it comes.
  [[nodiscard]] constexpr bool fit_tiles() const { return places != 0 && operands > 1; }
};

// The matrices for a call on the first `count` items of a layout, if tiles would help it.
inline matrix_shape matrices_of(const layout_view& layout, int64 count) {
  // Narrower matrices would leave most of a tile empty, and the caches serve them well.
  constexpr int64 least_extent = 16;
  matrix_shape best;
  int64 shortest = magnitude(layout.dimensions[layout.rank - 1].stride);
  int64 width = 1;
  for (int axis = layout.rank - 1; axis >= 0; --axis) {
    const dimension& down = layout.dimensions[axis];
    const bool fills_tiles =
        smaller(down.extent, width) >= least_extent && count % (down.extent * width) == 0;
    if (fills_tiles && down.stride != 0 && magnitude(down.stride) < shortest) {
      shortest = magnitude(down.stride);
      best = {down.extent, width};
    }
    width *= down.extent;
  }
  return best;
}

// The sizes hold the matrices' height as their extent, and the items hold the turned bytes as their values'.
inline schedule transposing_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  if (sizes.extent == 0) return layout_transform_schedule(sizes, items, device);
  const int side = tile_side(items.value_bytes);
  const int64 matrices = sizes.count / (sizes.extent * sizes.width);
  const int64 tiles = matrices * divide_up<int64>(sizes.extent, side) * divide_up<int64>(sizes.width, side);
  const int wanted_threads = side * side / (items.packet_length * tile_packets_per_thread);
  const int threads = clamped(wanted_threads, side, device.threads);
  schedule launch = cut_into_tiles(tiles * side * side, threads, side * side / threads);
  launch.tiles.item_count = sizes.count;
  launch.shared_bytes = padded_tile_items(side) * items.value_bytes;
  return launch;
}

constexpr scheduler transposing_scheduler(int input_bytes, int packet_length, int turned_bytes) {
  return {{input_bytes, packet_length, turned_bytes}, transposing_schedule, transform_scratch_bound};
}

}  // namespace lanefold::detail
