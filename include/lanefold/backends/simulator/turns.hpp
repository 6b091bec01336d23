// Chooses which simulated thread runs next.
//
// Drawing uniformly from all threads would keep them nearly in step, and hide the races that matter. So a
// warp keeps the processor for a spell of widely varying length, and so does its block.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include <lanefold/backends/simulator/blocks.hpp>

namespace lanefold::detail::simulation {

class turn_order {
 public:
  explicit turn_order(uint64 seed) : state_(seed) {}

  // Takes a thread off its warp's ready list. Null if no thread is ready.
  thread_state* take_next(std::span<block_state> blocks) {
    const bool spell_is_over = warp_ == nullptr || warp_->ready.empty() || turns_left_ == 0;
    if (spell_is_over && !begin_spell(blocks)) return nullptr;
    --turns_left_;
    auto& ready = warp_->ready;
    std::swap(ready[random_below(ready.size())], ready.back());
    thread_state* next = ready.back();
    ready.pop_back();
    return next;
  }

  // A warp that touches an atomic may be waiting for another block, so its spell should end soon.
  void favour_other_blocks() {
    turns_left_ = std::min<std::size_t>(turns_left_, warp_lanes);
    leave_block_ = true;
  }

 private:
  static constexpr std::size_t mean_spells_per_block = 4;
  static constexpr std::size_t longest_spell_bits = 12;

  bool begin_spell(std::span<block_state> blocks) {
    if (leave_block_ || random_below(mean_spells_per_block) == 0) block_ = random_below(blocks.size());
    leave_block_ = false;
    turns_left_ = std::size_t{1} << random_below(longest_spell_bits + 1);
    for (std::size_t tried = 0; tried < blocks.size(); ++tried) {
      warp_ = any_ready_warp(blocks[block_].warps);
      if (warp_ != nullptr) return true;
      block_ = (block_ + 1) % blocks.size();
    }
    return false;
  }

  warp_state* any_ready_warp(std::span<warp_state> warps) {
    const std::size_t first = random_below(warps.size());
    for (std::size_t tried = 0; tried < warps.size(); ++tried) {
      warp_state& warp = warps[(first + tried) % warps.size()];
      if (!warp.ready.empty()) return &warp;
    }
    return nullptr;
  }

  // Knuth's MMIX generator. Unlike <random>'s distributions, it gives one order with every standard library.
  std::size_t random_below(std::size_t bound) {
    state_ = state_ * 6364136223846793005UL + 1442695040888963407UL;
    return ((state_ >> 32) * bound) >> 32;
  }

  uint64 state_;
  std::size_t block_ = 0;
  warp_state* warp_ = nullptr;
  std::size_t turns_left_ = 0;
  bool leave_block_ = true;
};

}  // namespace lanefold::detail::simulation
