// Explains why a launch has stopped with threads unfinished and none able to run.
#pragma once

#include <optional>
#include <span>
#include <string>

#include <lanefold/backends/simulator/blocks.hpp>

namespace lanefold::detail::simulation {

inline std::string describe_divergence(const char* where, const thread_state& waiting,
                                       const thread_state& absent) {
  return std::string("divergent ") + where + ": " + name_of(waiting) + " " + describe(waiting.doing) +
         ", but thread " + std::to_string(absent.index) + " " + describe(absent.doing);
}

inline const thread_state* first_that_is(activity what, std::span<const thread_state> threads) {
  for (const thread_state& thread : threads) {
    if (thread.doing == what) return &thread;
  }
  return nullptr;
}

inline std::optional<std::string> find_divergence(const block_state& block) {
  for (const warp_state& warp : block.warps) {
    if (warp.arrived.empty()) continue;
    const thread_state* absent = first_that_is(activity::returned, warp.lanes);
    if (absent == nullptr) absent = first_that_is(activity::at_block_barrier, warp.lanes);
    if (absent != nullptr) return describe_divergence("warp operation", *warp.arrived.front(), *absent);
  }
  const thread_state* waiting = first_that_is(activity::at_block_barrier, block.threads);
  const thread_state* absent = first_that_is(activity::returned, block.threads);
  if (waiting != nullptr && absent != nullptr) return describe_divergence("barrier", *waiting, *absent);
  return std::nullopt;
}

// Blocks spin because some earlier block is stuck, so a divergence, or else the earliest spin, is the cause.
inline std::string diagnose_stall(std::span<const block_state> blocks) {
  const thread_state* earliest = nullptr;
  for (const block_state& block : blocks) {
    if (auto divergence = find_divergence(block)) return *divergence;
    const thread_state* spinner = first_that_is(activity::spinning, block.threads);
    if (spinner != nullptr && (earliest == nullptr || block.index < earliest->block->index))
      earliest = spinner;
  }
  if (earliest == nullptr) return "deadlock: no thread can run";
  return "deadlock: " + name_of(*earliest) + " spins on an atomic load, and no thread is left to store";
}

}  // namespace lanefold::detail::simulation
