// The simulator's one entry point, for templates and for kernels compiled at run time.
#pragma once

#include <cstring>
#include <new>
#include <string>

#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/backends/allocator.hpp>
#include <lanefold/backends/simulator/machine.hpp>
#include <lanefold/backends/simulator/options.hpp>
#include <lanefold/core/error.hpp>

namespace lanefold::detail {
namespace simulation {

// Any value but zero and the high half of a poisoned word.
inline constexpr uint32 launch_tag = 0x51AB1E01;

inline void check_launch(const schedule& launch, const simulator_options& options) {
  constexpr int most_blocks = simulator_options::max_blocks_in_flight;
  if (options.blocks_in_flight < 1 || options.blocks_in_flight > most_blocks) {
    throw error(error_code::invalid, "blocks_in_flight must be from 1 to " + std::to_string(most_blocks) +
                                         ", not " + std::to_string(options.blocks_in_flight));
  }
  const bool has_whole_warps = launch.threads > 0 && launch.threads % warp_lanes == 0;
  if (launch.tiles.tile_count > 0 && (!has_whole_warps || launch.threads > max_block_threads)) {
    throw error(error_code::internal, "no block can have " + std::to_string(launch.threads) + " threads");
  }
}

inline aligned_bytes allocate_scratch(uint64 bytes) {
  try {
    return aligned_bytes(bytes);
  } catch (const std::bad_alloc&) {
    throw error(error_code::out_of_memory, "cannot allocate " + std::to_string(bytes) + " bytes of scratch");
  }
}

inline machine make_machine(const schedule& launch, const simulator_options& options,
                            const simulated_kernel& kernel) {
  try {
    return {launch, options, kernel};
  } catch (const std::bad_alloc&) {
    throw error(error_code::out_of_memory, "cannot allocate the simulator's blocks");
  }
}

}  // namespace simulation

// Runs `kernel` for every thread of every step, and returns when all have ended. Meanwhile current_machine
// is the kernel's machine. `aligned_scratch` holds launch.scratch_bytes of anything; if it is null,
// `memory` or else the simulator provides them. Faults are thrown as error_code::device_failed.
inline void simulate(const schedule& launch, const simulator_options& options, void* aligned_scratch,
                     const simulated_kernel& kernel, const allocator& memory = {}) {
  simulation::check_launch(launch, options);
  if (launch.tiles.tile_count == 0) return;

  const allocation lent(memory, aligned_scratch == nullptr ? launch.scratch_bytes : 0, nullptr);
  if (aligned_scratch == nullptr) aligned_scratch = lent.data();
  simulation::aligned_bytes own_scratch;
  if (launch.scratch_bytes > 0) {
    if (aligned_scratch == nullptr) {
      own_scratch = simulation::allocate_scratch(launch.scratch_bytes);
      aligned_scratch = own_scratch.bytes().data();
    }
    std::memset(aligned_scratch, simulation::poison, launch.scratch_bytes);
  }

  for (int step = 0; step < launch.steps; ++step) {
    schedule one = launch;
    one.tiles = launch.tiles_of_launch(step, aligned_scratch, simulation::launch_tag);
    simulation::make_machine(one, options, kernel).run();
  }
}

}  // namespace lanefold::detail
