// A thread's place in its launch, barriers and warp exchanges: on a GPU, or else in the simulator.
#pragma once

#include <lanefold/core/bytes.hpp>
#include <lanefold/simt/tiling.hpp>

#if !defined(__CUDACC__)
#include <lanefold/simt/simulated_machine.hpp>
#endif

namespace lanefold::detail {

#if defined(__CUDACC__)

inline constexpr uint32 all_lanes = 0xffff'ffff;

LANEFOLD_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
LANEFOLD_DEVICE int block_threads() { return static_cast<int>(blockDim.x); }
LANEFOLD_DEVICE uint32 block_index() { return blockIdx.x; }

LANEFOLD_DEVICE uint8* shared_memory() {
  extern __shared__ uint4 lanefold_shared_memory[];
  return reinterpret_cast<uint8*>(lanefold_shared_memory);
}

LANEFOLD_DEVICE void sync_block() { __syncthreads(); }
LANEFOLD_DEVICE void sync_warp() { __syncwarp(); }
LANEFOLD_DEVICE uint32 shuffle_word(uint32 word, int lane) { return __shfl_sync(all_lanes, word, lane); }
LANEFOLD_DEVICE uint32 ballot(bool vote) { return __ballot_sync(all_lanes, vote); }
LANEFOLD_DEVICE int count_bits(uint32 word) { return __popc(word); }

// Tells the compiler that all lanes hold the same value, so that it keeps one copy and branches as one.
LANEFOLD_DEVICE int warp_uniform(int value) { return __shfl_sync(all_lanes, value, 0); }

LANEFOLD_DEVICE uint32 butterfly_word(uint32 word, int bits) {
  return __shfl_xor_sync(all_lanes, word, bits);
}

// The word is not zero.
LANEFOLD_DEVICE int leading_zeros(uint64 word) { return __clzll(static_cast<long long>(word)); }

// Programmatic dependent launch starts a kernel while the one before it in its stream is ending. So a kernel
// touches no memory before this call.
LANEFOLD_DEVICE void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

// Caps launch bounds, since the assembler warns of more blocks than a multiprocessor has threads for.
LANEFOLD_HOST_DEVICE constexpr int possible_resident_blocks(int wanted) {
#if __CUDA_ARCH__ == 750
  constexpr int most = 1024 / max_block_threads;
  return wanted < most ? wanted : most;
#else
  return wanted;
#endif
}

#else

inline int thread_index() { return current_machine->thread_index(); }
inline int block_threads() { return current_machine->block_threads(); }
inline uint32 block_index() { return current_machine->block_index(); }
inline uint8* shared_memory() { return current_machine->shared_memory(); }

inline void sync_block() { current_machine->sync_block(); }
inline void sync_warp() { current_machine->sync_warp(); }
inline uint32 shuffle_word(uint32 word, int lane) { return current_machine->shuffle(word, lane); }
inline uint32 ballot(bool vote) { return current_machine->ballot(vote); }
inline int count_bits(uint32 word) { return __builtin_popcount(word); }
inline int warp_uniform(int value) { return value; }
inline void wait_for_earlier_kernels() {}
inline uint32 butterfly_word(uint32 word, int bits) { return shuffle_word(word, thread_index() ^ bits); }
inline int leading_zeros(uint64 word) { return __builtin_clzl(word); }

#endif

LANEFOLD_DEVICE int lane_index() { return thread_index() & (warp_lanes - 1); }
LANEFOLD_DEVICE int warp_index() {
  return static_cast<int>(static_cast<uint32>(thread_index()) / warp_lanes);
}
LANEFOLD_DEVICE int block_warps() {
  return static_cast<int>(static_cast<uint32>(block_threads()) / warp_lanes);
}

LANEFOLD_DEVICE uint32 tile_index(const tiling& tiles) { return block_index() - tiles.first_block; }
LANEFOLD_DEVICE bool is_last_tile(const tiling& tiles) { return tile_index(tiles) + 1 == tiles.tile_count; }

LANEFOLD_DEVICE int64 launch_thread_index() {
  return int64{block_index()} * block_threads() + thread_index();
}
LANEFOLD_DEVICE int64 launch_threads(const tiling& tiles) {
  return int64{tiles.tile_count} * block_threads();
}

// How many of the lanes before this one are among `votes`.
LANEFOLD_DEVICE int count_earlier_lanes(uint32 votes) {
  return count_bits(votes & ((1U << lane_index()) - 1));
}

// At least one lane must have voted.
LANEFOLD_DEVICE int first_lane_of(uint32 votes) { return count_bits(~votes & (votes - 1)); }

// Every lane must call it. `source_lane` wraps around.
template <class T>
LANEFOLD_DEVICE T shuffle(const T& value, int source_lane) {
  auto bits = to_raw(value);
  LANEFOLD_UNROLL
  for (uint32& word : bits.words) word = shuffle_word(word, source_lane & (warp_lanes - 1));
  return from_raw<T>(bits);
}

// Gives the value of the lane whose index differs from this one's in `lane_bits`. Every lane must call it.
template <class T>
LANEFOLD_DEVICE T butterfly(const T& value, int lane_bits) {
  auto bits = to_raw(value);
  LANEFOLD_UNROLL
  for (uint32& word : bits.words) word = butterfly_word(word, lane_bits);
  return from_raw<T>(bits);
}

}  // namespace lanefold::detail
