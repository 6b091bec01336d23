// What every algorithm's schedule takes and gives. A schedule is a pure function, so templates, run-time
// plans and the simulator all cut a job up in the same way.
#pragma once

#include <lanefold/algorithms/tuning.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// All that a schedule knows of a job's types.
struct item_facts {
  int bytes;          // Of the accumulator; in a transform, of the widest item that is read or written.
  int packet_length;  // The items that a thread moves at once: the job's own `packet_length`.
};

// One launch. Its scratch must hold no word with the launch's tag; the back end sees to that.
struct schedule {
  tiling tiles;  // No tiles: nothing to launch. The back end fills in `records` and `tag`.
  int threads;
  int shared_bytes;
  uint64 scratch_bytes;
};

// Scratch starts on a memory sector, so that no two records share one.
inline constexpr uint64 scratch_alignment = 32;

// What to ask of a caller, whose scratch may start anywhere.
constexpr uint64 with_alignment_slack(uint64 bytes, uint64 alignment = scratch_alignment) {
  return bytes == 0 ? 0 : bytes + alignment - 1;
}

}  // namespace lanefold::detail
