// A thread's place in its launch, barriers and warp exchanges: on a GPU, or else in the simulator.
#pragma once

#include <lanefold/core/bytes.hpp>
#include <lanefold/simt/tiling.hpp>

#if !defined(__CUDACC__)
#include <lanefold/simt/simulated_machine.hpp>
#endif

namespace lanefold::detail {

// Whether all threads of a block call a job's op together.
template <class Job>
inline constexpr bool is_team_job = false;

#if defined(__CUDACC__)

inline constexpr uint32 all_lanes = 0xffff'ffff;

LANEFOLD_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
LANEFOLD_DEVICE int block_threads() { return static_cast<int>(blockDim.x); }
LANEFOLD_DEVICE uint32 block_index() { return blockIdx.x; }
LANEFOLD_DEVICE bool is_flat_block() { return blockDim.y * blockDim.z == 1; }

LANEFOLD_DEVICE uint8* shared_memory() {
  extern __shared__ uint4 lanefold_shared_memory[];
  return reinterpret_cast<uint8*>(lanefold_shared_memory);
}

// The bytes of a block's one variable of type T.
template <class T>
LANEFOLD_DEVICE uint8* shared_variable() {
  __shared__ __align__(alignof(T)) uint8 bytes[sizeof(T)];
  return bytes;
}

// Collectives must know whether their kernel is one without teams, and that kernel must not pay for telling
// them. So they read a PTX name. In the module it is a shared variable, and gives an address. Such a kernel
// hides that behind a register, which takes no instruction. Only code that is inlined there sees it.
#if !defined(LANEFOLD_JIT)
extern "C" {
extern __shared__ char lanefold_lacks_teams[];
}

// The compiler does not look into PTX, and would drop the variable.
__attribute__((used)) inline __device__ char* keep_team_variable() { return lanefold_lacks_teams; }

LANEFOLD_DEVICE void declare_no_teams() {
  asm volatile(".reg .b32 lanefold_lacks_teams; mov.b32 lanefold_lacks_teams, -1;");
}

LANEFOLD_DEVICE bool lacks_teams() {
  int word = 0;
  asm volatile("mov.b32 %0, lanefold_lacks_teams;" : "=r"(word));
  return word == -1;
}
#endif

LANEFOLD_DEVICE void sync_block() { __syncthreads(); }
LANEFOLD_DEVICE void sync_warp() { __syncwarp(); }
LANEFOLD_DEVICE uint32 shuffle_word(uint32 word, int lane) { return __shfl_sync(all_lanes, word, lane); }
LANEFOLD_DEVICE uint32 ballot(bool vote) { return __ballot_sync(all_lanes, vote); }
LANEFOLD_DEVICE int count_bits(uint32 word) { return __popc(word); }
LANEFOLD_DEVICE int bit_width(uint32 word) { return 32 - __clz(static_cast<int>(word)); }
LANEFOLD_DEVICE int bit_width(uint64 word) { return 64 - __clzll(static_cast<long long>(word)); }

// The lanes whose word has the same value of `bit` as this one's. From C++ it takes twice the instructions.
LANEFOLD_DEVICE uint32 lanes_with_same_bit(uint32 word, uint32 bit) {
  uint32 lanes = 0;
  asm volatile(
      "{ .reg .pred is_set; and.b32 %0, %1, %2; setp.ne.u32 is_set, %0, 0;"
      "  vote.sync.ballot.b32 %0, is_set, 0xffffffff; @!is_set not.b32 %0, %0; }"
      : "=r"(lanes)
      : "r"(word), "r"(bit));
  return lanes;
}

// Other blocks see this thread's earlier accesses before its later ones.
LANEFOLD_DEVICE void fence() { __threadfence(); }

// Tells the compiler that all lanes hold the same value, so that it keeps one copy and branches as one.
LANEFOLD_DEVICE int warp_uniform(int value) { return __shfl_sync(all_lanes, value, 0); }

LANEFOLD_DEVICE uint32 butterfly_word(uint32 word, int bits) {
  return __shfl_xor_sync(all_lanes, word, bits);
}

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
inline bool is_flat_block() { return true; }
inline uint8* shared_memory() { return current_machine->shared_memory(); }

// Blocks that have such variables run one at a time, so one copy serves them all.
template <class T>
uint8* shared_variable() {
  alignas(T) static thread_local uint8 bytes[sizeof(T)];
  return bytes;
}

// The host back end has no machine.
inline bool lacks_teams() { return current_machine == nullptr || !current_machine->has_teams(); }

inline void sync_block() { current_machine->sync_block(); }
inline void sync_warp() { current_machine->sync_warp(); }
inline uint32 shuffle_word(uint32 word, int lane) { return current_machine->shuffle(word, lane); }
inline uint32 ballot(bool vote) { return current_machine->ballot(vote); }
inline int count_bits(uint32 word) { return __builtin_popcount(word); }
inline int bit_width(uint64 word) { return word == 0 ? 0 : 64 - __builtin_clzl(word); }
inline int bit_width(uint32 word) { return bit_width(uint64{word}); }
inline void fence() {}

inline uint32 lanes_with_same_bit(uint32 word, uint32 bit) {
  const uint32 votes = ballot((word & bit) != 0);
  return (word & bit) != 0 ? votes : ~votes;
}

inline int warp_uniform(int value) { return value; }
inline void wait_for_earlier_kernels() {}
inline uint32 butterfly_word(uint32 word, int bits) { return shuffle_word(word, thread_index() ^ bits); }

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

// Every lane must call these. From sm_80 on each is one instruction.

template <class Op>
LANEFOLD_DEVICE uint32 fold_by_butterfly(uint32 word, const Op& op) {
  LANEFOLD_UNROLL
  for (int distance = 1; distance < warp_lanes; distance *= 2)
    word = op(word, butterfly_word(word, distance));
  return word;
}

LANEFOLD_DEVICE uint32 sum_of_lanes(uint32 word) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, word);
#else
  return fold_by_butterfly(word, [](uint32 a, uint32 b) { return a + b; });
#endif
}

LANEFOLD_DEVICE uint32 largest_of_lanes(uint32 word) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(all_lanes, word);
#else
  return fold_by_butterfly(word, [](uint32 a, uint32 b) { return a < b ? b : a; });
#endif
}

LANEFOLD_DEVICE uint64 largest_of_lanes(uint64 word) {
  const uint32 high = largest_of_lanes(static_cast<uint32>(word >> 32));
  return uint64{high} << 32 | largest_of_lanes(word >> 32 == high ? static_cast<uint32>(word) : 0);
}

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
