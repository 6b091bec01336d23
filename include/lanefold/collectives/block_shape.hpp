// The public collectives number a block's threads by threadIdx.x, so they refuse any other shape of block.
#pragma once

#include <lanefold/core/fault.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

inline constexpr int most_threads_in_block = 1024;

// Whether the block is one row of whole warps. If not, that is reported.
LANEFOLD_DEVICE bool check_whole_warps() {
  const bool fits = is_flat_block() && block_threads() % warp_lanes == 0;
  if (!fits) report({fault_kind::block_shape});
  return fits;
}

// Likewise for a row of just so many threads.
LANEFOLD_DEVICE bool check_block_threads(int threads) {
  const bool fits = is_flat_block() && block_threads() == threads;
  if (!fits) report({fault_kind::block_shape});
  return fits;
}

}  // namespace lanefold::detail
