// One launch of a kernel on fibers. A thread runs until it meets a barrier, a warp operation or an atomic.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/backends/interruption.hpp>
#include <lanefold/backends/simulator/blocks.hpp>
#include <lanefold/backends/simulator/diagnosis.hpp>
#include <lanefold/backends/simulator/fiber.hpp>
#include <lanefold/backends/simulator/options.hpp>
#include <lanefold/backends/simulator/turns.hpp>
#include <lanefold/core/error.hpp>
#include <lanefold/simt/simulated_machine.hpp>

namespace lanefold::detail {

// Called once for every thread of every block.
using simulated_kernel = std::function<void(simulated_machine&, const tiling&)>;

namespace simulation {

class machine final : public simulated_machine {
 public:
  machine(const schedule& launch, const simulator_options& options, const simulated_kernel& kernel)
      : launch_(launch),
        seed_(options.seed),
        kernel_(kernel),
        // The user's shared variables exist once.
        blocks_(std::min<uint32>(launch.tiles.tile_count, launch.has_teams ? 1 : options.blocks_in_flight)),
        fibers_(blocks_.size() * static_cast<std::size_t>(launch.threads)),
        turns_(options.seed) {
    for (std::size_t place = 0; place < blocks_.size(); ++place) {
      furnish(place);
      start_next_block(blocks_[place]);
    }
  }

  // Throws the first fault, or whatever the kernel threw.
  void run() {
    do {
      interruption_.throw_if_asked();
      turns_since_pause_ = 0;
      simulated_machine* const outer = std::exchange(current_machine, this);
      caller_.switch_to(next_context());
      current_machine = outer;
    } while (turns_since_pause_ > turns_between_pauses);
    if (failure_) std::rethrow_exception(failure_);
    if (blocks_ended_ < launch_.tiles.tile_count) throw fault(diagnose_stall(blocks_));
  }

  int thread_index() override { return running_->index; }
  int block_threads() override { return launch_.threads; }
  uint32 block_index() override { return running_->block->index; }
  bool has_teams() override { return launch_.has_teams; }
  uint8* shared_memory() override { return running_->block->shared.bytes().data(); }

  void sync_block() override {
    block_state& block = *running_->block;
    running_->doing = activity::at_block_barrier;
    if (++block.at_barrier == block.threads.size()) {
      block.at_barrier = 0;
      for (thread_state& thread : block.threads) make_ready(thread);
    }
    pass_turn();
  }

  void sync_warp() override { meet_warp(activity::at_warp_barrier, 0); }

  uint32 shuffle(uint32 word, int source_lane) override {
    return meet_warp(activity::at_shuffle, word)[static_cast<uint32>(source_lane) % warp_lanes];
  }

  uint32 ballot(bool vote) override {
    uint32 votes = 0;
    for (const uint32 bit : meet_warp(activity::at_ballot, vote ? 1U << running_->lane() : 0U)) votes |= bit;
    return votes;
  }

  uint64 atomic_load(const uint64* address) override {
    require_aligned(address, sizeof(uint64));
    thread_state& self = *running_;
    if (std::exchange(self.stores_seen, stores_) != stores_) self.fruitless_loads = 0;
    if (++self.fruitless_loads < loads_that_prove_a_spin) {
      make_ready(self);
    } else {
      self.doing = activity::spinning;
      spinning_.push_back(&self);
    }
    turns_.favour_other_blocks();
    pass_turn();
    return *address;
  }

  void atomic_store(uint64* address, uint64 word) override {
    require_aligned(address, sizeof(uint64));
    make_ready(*running_);
    pass_turn();
    *address = word;
    ++stores_;
    for (thread_state* spinner : spinning_) make_ready(*spinner);
    spinning_.clear();
  }

  // The target is spoilt at once and filled at the last moment, so that any read in between goes wrong.
  void copy_async(void* shared, const void* global) override {
    require_aligned(shared, copy_bytes);
    require_aligned(global, copy_bytes);
    const uint64 offset = address_of(shared) - address_of(shared_memory());
    if (offset / copy_bytes >= static_cast<uint64>(launch_.shared_bytes / copy_bytes)) {
      fail([&] { return name_of(*running_) + " copies to an address outside its block's shared memory"; });
    }
    std::memset(shared, poison, copy_bytes);
    running_->copies.push_back({shared, global});
  }

  void wait_for_copies() override {
    for (const pending_copy& copy : running_->copies) std::memcpy(copy.shared, copy.global, copy_bytes);
    running_->copies.clear();
  }

  void report_misaligned(const void* address, int alignment) override {
    const uint64 excess = address_of(address) % static_cast<uint64>(alignment);
    fail([&] {
      return "misaligned access: " + name_of(*running_) + " uses an address " + std::to_string(excess) +
             " bytes past a multiple of " + std::to_string(alignment);
    });
  }

 private:
  static constexpr int copy_bytes = 16;

  // A thread that loads this often, with no store anywhere in between, sleeps until there is one. It is far
  // more than reading every record of a look-back takes.
  static constexpr int loads_that_prove_a_spin = 1 << 15;

  static constexpr int turns_between_pauses = 256;

  static uint64 address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

  void furnish(std::size_t place) {
    const auto threads = static_cast<std::size_t>(launch_.threads);
    block_state& block = blocks_[place];
    block.shared = aligned_bytes(static_cast<std::size_t>(launch_.shared_bytes));
    block.threads.resize(threads);
    block.warps.resize(threads / warp_lanes);
    for (std::size_t index = 0; index < threads; ++index) {
      thread_state& thread = block.threads[index];
      thread.runs_on = &fibers_[place * threads + index];
      thread.runs_on->assign(&run_thread, this);
      thread.block = &block;
      thread.warp = &block.warps[index / warp_lanes];
      thread.index = static_cast<int>(index);
      if (thread.lane() != 0) continue;
      thread.warp->lanes = {&thread, warp_lanes};
      thread.warp->ready.reserve(warp_lanes);
      thread.warp->arrived.reserve(warp_lanes);
    }
  }

  // Blocks start in index order, as on a GPU. Look-back depends on it.
  void start_next_block(block_state& block) {
    block.index = blocks_started_++;
    block.returned = 0;
    std::ranges::fill(block.shared.bytes(), poison);
    for (thread_state& thread : block.threads) {
      thread.fruitless_loads = 0;
      thread.copies.clear();
      make_ready(thread);
    }
  }

  static context& run_thread(void* argument) {
    auto& self = *static_cast<machine*>(argument);
    try {
      self.kernel_(self, self.launch_.tiles);
    } catch (...) {
      self.failure_ = std::current_exception();
      return self.caller_;
    }
    self.end_thread();
    return self.next_context();
  }

  void end_thread() {
    block_state& block = *running_->block;
    running_->doing = activity::returned;
    if (++block.returned < block.threads.size()) return;
    ++blocks_ended_;
    if (blocks_started_ < launch_.tiles.tile_count) start_next_block(block);
  }

  // Waits until every lane has offered a word, and returns them all.
  const lane_words& meet_warp(activity operation, uint32 word) {
    thread_state& self = *running_;
    warp_state& warp = *self.warp;
    self.doing = operation;
    if (!warp.arrived.empty() && warp.arrived.front()->doing != operation) {
      fail([&] { return describe_divergence("warp operation", self, *warp.arrived.front()); });
    }
    lane_words& words = warp.words[warp.operations_done % 2];
    words[static_cast<std::size_t>(self.lane())] = word;
    warp.arrived.push_back(&self);
    if (warp.arrived.size() == warp_lanes) {
      ++warp.operations_done;
      for (thread_state* lane : warp.arrived) make_ready(*lane);
      warp.arrived.clear();
    }
    pass_turn();
    return words;
  }

  static void make_ready(thread_state& thread) {
    thread.doing = activity::running;
    thread.warp->ready.push_back(&thread);
  }

  // When no thread is ready, the launch has either ended or stalled, and run() finds out which. It also gets
  // a turn now and then to ask whether to stop, which needs more stack than a fiber has.
  context& next_context() {
    if (interruption_.is_possible() && ++turns_since_pause_ > turns_between_pauses) return caller_;
    running_ = turns_.take_next(blocks_);
    return running_ != nullptr ? *running_->runs_on : caller_;
  }

  void pass_turn() {
    fiber& self = *running_->runs_on;
    self.switch_to(next_context());
  }

  void require_aligned(const void* address, int alignment) {
    if (address_of(address) % static_cast<uint64>(alignment) != 0) report_misaligned(address, alignment);
  }

  [[nodiscard]] error fault(const std::string& what) const {
    return {error_code::device_failed, what + " (simulator seed " + std::to_string(seed_) + ")"};
  }

  // Never returns, and does not throw either: a kernel may be compiled without exceptions. No destructor runs
  // on this fiber again, so the message is built and released before the switch.
  template <class Describe>
  void fail(const Describe& describe_fault) {
    failure_ = std::make_exception_ptr(fault(describe_fault()));
    running_->runs_on->switch_to(caller_);
  }

  schedule launch_;
  uint64 seed_;
  const simulated_kernel& kernel_;
  std::vector<block_state> blocks_;
  borrowed_fibers fibers_;
  turn_order turns_;
  context caller_;
  thread_state* running_ = nullptr;
  std::vector<thread_state*> spinning_;
  uint32 blocks_started_ = 0;
  uint32 blocks_ended_ = 0;
  uint64 stores_ = 0;
  interruption interruption_ = current_interruption;
  int turns_since_pause_ = 0;
  std::exception_ptr failure_;
};

}  // namespace simulation
}  // namespace lanefold::detail
