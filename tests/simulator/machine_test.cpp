// The simulated machine, driven by small kernels that are written for the purpose.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <lanefold/backends/simulator/simulate.hpp>

namespace lanefold::detail {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;

constexpr int threads = 64;
constexpr int shared_bytes = 256;

schedule launch_of(uint32 blocks) {
  schedule launch{};
  launch.tiles.tile_count = blocks;
  launch.threads = threads;
  launch.shared_bytes = shared_bytes;
  launch.scratch_bytes = blocks * sizeof(uint64);
  return launch;
}

void run(uint32 blocks, const simulated_kernel& kernel, const simulator_options& options = {}) {
  simulate(launch_of(blocks), options, nullptr, kernel);
}

std::string fault_of(uint32 blocks, const simulated_kernel& kernel, const simulator_options& options = {}) {
  try {
    run(blocks, kernel, options);
  } catch (const error& fault) {
    EXPECT_EQ(fault.code(), error_code::device_failed);
    return fault.what();
  }
  return "no fault";
}

int global_index(simulated_machine& gpu) {
  return static_cast<int>(gpu.block_index()) * gpu.block_threads() + gpu.thread_index();
}

std::vector<int> order_of_turns(uint64 seed) {
  std::vector<int> order;
  const auto kernel = [&](simulated_machine& gpu, const tiling&) {
    order.push_back(global_index(gpu));
    gpu.sync_block();
    order.push_back(global_index(gpu));
  };
  run(6, kernel, {.seed = seed});
  return order;
}

uint32 await_record(simulated_machine& gpu, const tiling& tiles, uint32 block) {
  while (true) {
    const uint64 word = gpu.atomic_load(tiles.records + block);
    if (word >> 32 == tiles.tag) return static_cast<uint32>(word);
  }
}

// Each block waits for the one before it, and publishes one more than that did.
uint32 length_of_chain(uint32 blocks, const simulator_options& options) {
  uint32 length = 0;
  const auto kernel = [&](simulated_machine& gpu, const tiling& tiles) {
    if (gpu.thread_index() != 0) return;
    const uint32 block = gpu.block_index();
    length = block == 0 ? 1 : await_record(gpu, tiles, block - 1) + 1;
    gpu.atomic_store(tiles.records + block, uint64{tiles.tag} << 32 | length);
  };
  run(blocks, kernel, options);
  return length;
}

TEST(Machine, RunsEveryThreadOnce) {
  std::vector<int> visits(std::size_t{9} * threads);
  run(9, [&](simulated_machine& gpu, const tiling&) {
    EXPECT_EQ(current_machine, &gpu);
    ++visits.at(global_index(gpu));
  });
  EXPECT_THAT(visits, Each(1));
  EXPECT_EQ(current_machine, nullptr);
}

TEST(Machine, LaunchesNothingForNoTiles) {
  run(0, [](simulated_machine&, const tiling&) { ADD_FAILURE() << "a thread ran"; });
}

TEST(Machine, SeedAloneDecidesTheOrderOfTurns) {
  EXPECT_EQ(order_of_turns(1), order_of_turns(1));
  EXPECT_NE(order_of_turns(1), order_of_turns(2));
}

TEST(Machine, KeepsTheAskedNumberOfBlocksInFlight) {
  for (const int limit : {1, 3}) {
    std::multiset<uint32> blocks_of_live_threads;
    std::size_t most_blocks = 0;
    const auto kernel = [&](simulated_machine& gpu, const tiling&) {
      const auto entry = blocks_of_live_threads.insert(gpu.block_index());
      const std::set live(blocks_of_live_threads.begin(), blocks_of_live_threads.end());
      most_blocks = std::max(most_blocks, live.size());
      gpu.sync_block();
      blocks_of_live_threads.erase(entry);
    };
    run(20, kernel, {.blocks_in_flight = limit});
    EXPECT_EQ(most_blocks, static_cast<std::size_t>(limit));
  }
}

TEST(Machine, BlocksMeetBothFinishedAndUnfinishedPredecessors) {
  std::set<bool> was_published;
  run(50, [&](simulated_machine& gpu, const tiling& tiles) {
    if (gpu.thread_index() != 0) return;
    const uint32 block = gpu.block_index();
    if (block > 0) was_published.insert(gpu.atomic_load(tiles.records + block - 1) >> 32 == tiles.tag);
    gpu.atomic_store(tiles.records + block, uint64{tiles.tag} << 32);
  });
  EXPECT_THAT(was_published, testing::ElementsAre(false, true));
}

TEST(Machine, WaitingForAnEarlierBlockAlwaysEnds) {
  for (const int blocks_in_flight : {1, 2, 7}) {
    EXPECT_EQ(length_of_chain(100, {.blocks_in_flight = blocks_in_flight}), 100U);
  }
}

TEST(Machine, ShufflesAndBallotsStayWithinAWarp) {
  run(2, [](simulated_machine& gpu, const tiling&) {
    const auto thread = static_cast<uint32>(gpu.thread_index());
    for (uint32 step = 1; step < 5; ++step) {
      const uint32 source = (thread + step) % 32;
      EXPECT_EQ(gpu.shuffle(thread * step, static_cast<int>(source)), (thread / 32 * 32 + source) * step);
    }
    EXPECT_EQ(gpu.ballot(thread == 3 || thread >= 62), thread < 32 ? 0x8U : 0xC0000000U);
  });
}

int stale_reads_of_neighbour(int distance, void (simulated_machine::*barrier)()) {
  int stale_reads = 0;
  run(8, [&](simulated_machine& gpu, const tiling&) {
    const int thread = gpu.thread_index();
    gpu.shared_memory()[thread] = static_cast<uint8>(gpu.block_index());
    (gpu.*barrier)();
    if (gpu.shared_memory()[thread ^ distance] != gpu.block_index()) ++stale_reads;
  });
  return stale_reads;
}

TEST(Machine, BarriersOrderExactlyTheThreadsTheyCover) {
  EXPECT_EQ(stale_reads_of_neighbour(1, &simulated_machine::sync_warp), 0);
  EXPECT_EQ(stale_reads_of_neighbour(32, &simulated_machine::sync_block), 0);
  EXPECT_GT(stale_reads_of_neighbour(32, &simulated_machine::sync_warp), 0);
  EXPECT_GT(stale_reads_of_neighbour(1, &simulated_machine::wait_for_copies), 0);
}

TEST(Machine, PoisonsSharedMemoryForEveryBlock) {
  run(10, [](simulated_machine& gpu, const tiling&) {
    uint8& mine = gpu.shared_memory()[gpu.thread_index()];
    EXPECT_EQ(mine, simulation::poison);
    mine = 0;
  });
}

TEST(Machine, PoisonsScratchThatHoldsOldRecords) {
  alignas(scratch_alignment) std::array<uint64, 2> scratch{};
  scratch.fill(uint64{simulation::launch_tag} << 32);
  simulate(launch_of(1), {}, scratch.data(), [&](simulated_machine&, const tiling& tiles) {
    EXPECT_EQ(tiles.records, scratch.data());
    EXPECT_EQ(tiles.records[0], ~uint64{0});
  });
  EXPECT_EQ(scratch[1] >> 32, simulation::launch_tag) << "beyond the launch's scratch";
}

TEST(Machine, AsynchronousCopiesLandOnlyAtTheWait) {
  alignas(16) std::array<uint8, 16> source{};
  source.fill(7);
  run(1, [&](simulated_machine& gpu, const tiling&) {
    if (gpu.thread_index() != 0) return;
    uint8* target = gpu.shared_memory() + shared_bytes - 16;
    target[15] = 1;
    gpu.copy_async(target, source.data());
    EXPECT_EQ(target[15], simulation::poison);
    gpu.wait_for_copies();
    EXPECT_EQ(target[15], 7);
  });
}

TEST(Machine, ServesSeveralHostThreadsAtOnce) {
  std::array<uint32, 4> lengths{};
  std::vector<std::thread> hosts;
  hosts.reserve(lengths.size());
  for (uint32& length : lengths) {
    hosts.emplace_back([&length] { length = length_of_chain(50, {.blocks_in_flight = 2}); });
  }
  for (std::thread& host : hosts) host.join();
  EXPECT_THAT(lengths, Each(50U));
}

TEST(Faults, WaitingForALaterBlockIsADeadlock) {
  const auto kernel = [](simulated_machine& gpu, const tiling& tiles) {
    if (gpu.block_index() >= 1 && gpu.thread_index() == 5) await_record(gpu, tiles, 9);
    gpu.sync_block();
    gpu.atomic_store(tiles.records + gpu.block_index(), uint64{tiles.tag} << 32);
  };
  EXPECT_THAT(fault_of(10, kernel, {.seed = 42}),
              AllOf(HasSubstr("deadlock: block 1, thread 5 spins"), HasSubstr("seed 42")));
}

TEST(Faults, ASpinAroundABallotIsADeadlock) {
  const auto kernel = [](simulated_machine& gpu, const tiling& tiles) {
    bool is_published = gpu.thread_index() != 2;
    while (gpu.ballot(!is_published) != 0) {
      if (!is_published) is_published = gpu.atomic_load(tiles.records) >> 32 == tiles.tag;
    }
  };
  EXPECT_THAT(fault_of(1, kernel), HasSubstr("deadlock: block 0, thread 2 spins"));
}

TEST(Faults, ALongWaitForASlowThreadIsNoDeadlock) {
  uint32 received = 0;
  run(1, [&](simulated_machine& gpu, const tiling& tiles) {
    if (gpu.thread_index() == 0) received = await_record(gpu, tiles, 0);
    if (gpu.thread_index() < 32) return;
    for (int step = 0; step < 40'000; ++step) gpu.sync_warp();
    gpu.atomic_store(tiles.records, uint64{tiles.tag} << 32 | 9);
  });
  EXPECT_EQ(received, 9U);
}

TEST(Faults, AThreadThatSkipsABarrierIsNamed) {
  const auto kernel = [](simulated_machine& gpu, const tiling&) {
    if (gpu.block_index() != 2 || gpu.thread_index() != 40) gpu.sync_block();
  };
  EXPECT_THAT(fault_of(5, kernel),
              AllOf(HasSubstr("divergent barrier: block 2"), HasSubstr("thread 40 has returned")));
}

TEST(Faults, ALaneThatSkipsAShuffleIsNamed) {
  const auto kernel = [](simulated_machine& gpu, const tiling&) {
    if (gpu.thread_index() != 33) gpu.shuffle(0, 0);
    gpu.sync_block();
  };
  EXPECT_THAT(fault_of(1, kernel), AllOf(HasSubstr("divergent warp operation: block 0"),
                                         HasSubstr("thread 33 waits at a block barrier")));
}

TEST(Faults, LanesAtDifferentWarpOperationsDiverge) {
  const auto kernel = [](simulated_machine& gpu, const tiling&) {
    if (gpu.thread_index() == 7) {
      gpu.ballot(true);
    } else {
      gpu.shuffle(0, 0);
    }
  };
  EXPECT_THAT(fault_of(1, kernel), AllOf(HasSubstr("thread 7 waits at a ballot"), HasSubstr("at a shuffle")));
}

TEST(Faults, BadAddressesAreNamed) {
  alignas(16) static constexpr std::array<uint8, 32> source{};
  const auto fault_of_copy = [](int target_offset, int source_offset) {
    return fault_of(2, [=](simulated_machine& gpu, const tiling&) {
      if (global_index(gpu) != threads + 3) return;
      gpu.copy_async(gpu.shared_memory() + target_offset, source.data() + source_offset);
      ADD_FAILURE() << "the thread went on";
    });
  };
  EXPECT_THAT(
      fault_of_copy(0, 4),
      HasSubstr("misaligned access: block 1, thread 3 uses an address 4 bytes past a multiple of 16"));
  EXPECT_THAT(fault_of_copy(8, 0), HasSubstr("8 bytes past a multiple of 16"));
  EXPECT_THAT(fault_of_copy(shared_bytes, 0), HasSubstr("block 1, thread 3 copies to an address outside"));
}

TEST(Faults, AnExceptionReachesTheCallerAndTheNextLaunchWorks) {
  const auto kernel = [](simulated_machine& gpu, const tiling&) {
    gpu.sync_block();
    if (global_index(gpu) == 200) throw std::domain_error("from a functor");
    gpu.sync_block();
  };
  EXPECT_THROW(run(8, kernel), std::domain_error);
  EXPECT_EQ(current_machine, nullptr);
  EXPECT_EQ(length_of_chain(10, {}), 10U);
}

TEST(Faults, ScratchThatCannotBeHadIsAnErrorAndTheNextLaunchWorks) {
  schedule launch = launch_of(1);
  launch.scratch_bytes = uint64{1} << 60;
  const auto kernel = [](simulated_machine&, const tiling&) { ADD_FAILURE() << "a thread ran"; };
  EXPECT_THAT([&] { simulate(launch, {}, nullptr, kernel); },
              testing::Throws<error>(testing::Property(&error::code, error_code::out_of_memory)));
  EXPECT_EQ(length_of_chain(10, {}), 10U);
}

TEST(Faults, RefusesAnImpossibleNumberOfBlocksInFlight) {
  for (const int count : {-1, 0, simulator_options::max_blocks_in_flight + 1}) {
    EXPECT_THAT([&] { length_of_chain(1, {.blocks_in_flight = count}); },
                testing::ThrowsMessage<error>(HasSubstr("blocks_in_flight must be from 1 to 64")));
  }
}

}  // namespace
}  // namespace lanefold::detail
