// The simulator's share of CUDA, for custom kernels and the ops of teams. Only generated source includes this
// file.
#pragma once

#include <lanefold/simt/threads.hpp>

#if !defined(__CUDACC_RTC__)

struct dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

inline thread_local dim3 gridDim;
inline thread_local dim3 blockDim;
inline constexpr int warpSize = lanefold::detail::warp_lanes;

namespace lanefold::detail {

inline void set_launch_shape(const unsigned* grid, const unsigned* block) {
  gridDim = {grid[0], grid[1], grid[2]};
  blockDim = {block[0], block[1], block[2]};
}

inline void set_launch_shape(const tiling& tiles) {
  gridDim = {tiles.tile_count};
  blockDim = {static_cast<unsigned>(block_threads())};
}

inline dim3 position_in(const dim3& shape, unsigned index) {
  return {index % shape.x, index / shape.x % shape.y, index / shape.x / shape.y};
}

}  // namespace lanefold::detail

// Simulated threads take turns on one real thread, so these two cannot be variables.
#define threadIdx (::lanefold::detail::position_in(::blockDim, ::lanefold::detail::thread_index()))
#define blockIdx (::lanefold::detail::position_in(::gridDim, ::lanefold::detail::block_index()))

// These blocks run one at a time, so one copy serves them all.
#define __shared__ static thread_local
#define __align__(bytes) __attribute__((aligned(bytes)))

inline void __syncthreads() { lanefold::detail::sync_block(); }
inline void __syncwarp(unsigned = ~0U) { lanefold::detail::sync_warp(); }
inline unsigned __ballot_sync(unsigned, bool vote) { return lanefold::detail::ballot(vote); }

template <class T>
T __shfl_sync(unsigned, T value, int source_lane) {
  return lanefold::detail::shuffle(value, source_lane);
}

// No other simulated thread can run between the read and the write.
template <class T, class Addend>
T atomicAdd(T* address, Addend addend) {
  const T before = *address;
  *address = before + static_cast<T>(addend);
  return before;
}

#endif
