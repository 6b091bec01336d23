// How one launch is cut into tiles. It is every kernel's first parameter, so tuning needs no recompile.
#pragma once

#include <lanefold/core/fault_kinds.hpp>

namespace lanefold::detail {

inline constexpr int warp_lanes = 32;
inline constexpr int max_block_threads = 256;
inline constexpr int max_block_warps = max_block_threads / warp_lanes;

// Kernels compiled for this architecture or later wait for earlier ones themselves, and so may start early.
inline constexpr int first_architecture_that_waits = 90;

// How many blocks of a job's kernel must fit a multiprocessor's registers. Zero leaves it to the compiler.
template <class Job, int Phase = 0>
inline constexpr int least_resident_blocks = 0;

// A job whose steps share little code has phases. A GPU gets a kernel for each, in which `tiles.phase` is a
// constant. Those compile side by side, and none is short of registers because of another.
inline constexpr int max_kernel_phases = 3;

template <class Job>
inline constexpr int kernel_phases = 1;

// How a launch is cut where its items are rows or columns that are folded apart.
struct line_tiling {
  uint32 tiles;  // This many follow one another along a line. Zero where tiles take no notice of lines.
  int lanes;     // The lanes of a warp that share a row. Zero where a thread takes whole columns.
  // The rest is for columns.
  int groups = 0;  // How many such groups of lanes a warp has.
  uint32 strips = 0;
  uint32 chains = 0;
};

struct tiling {
  int64 item_count;
  uint32 tile_count;  // Each tile has one block.
  int items_per_thread;
  int prefetch_tiles;  // How far ahead a block prefetches; zero for not at all.
  int fan_out_bits;    // A node of the look-back tree has 2^fan_out_bits children.
  int tree_levels;
  uint32 tag;  // Marks the records that this launch has published. Never zero.
  uint64* records;
  int last_tile_warps;  // How many warps of the last tile have items.
  int chunks;           // A block does its work in this many parts, one after another.
  uint32 first_block;   // The block of tile 0. A kernel sets it to treat one row as a launch of its own.
  line_tiling lines;
  int step;            // Which of its schedule's launches this is.
  uint8 phase;         // That of the step.
  bool is_check;       // Whether a plan is to run its check_job, and not its own.
  bool has_checks;     // Whether shared memory ends in a word for `verdict`.
  uint8 repeat_check;  // If not zero, a plan is to run that one of its checks for repeats instead.
  fault* verdict;      // Where a caller that waits wants the first fault. Only run-time plans take it.
};

// The constant hides the member, so a kernel that is generic in its tiling holds no other phase's code.
template <int Phase>
struct tiling_in_phase : tiling {
  static constexpr uint8 phase = Phase;
};

}  // namespace lanefold::detail
