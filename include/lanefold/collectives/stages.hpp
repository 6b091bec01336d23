// Shares out tasks among the blocks of one launch, in stages of which each waits for the one before.
#pragma once

#include <lanefold/simt/memory.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

// They start as zeros. Each has a cache line of its own, so that waiting blocks do not slow the others.
struct stage_counters {
  uint64 tasks_taken;
  uint64 gap[15];
  uint64 tasks_done;
  uint64 second_gap[15];
  uint64 stages_done;
  uint64 third_gap[15];
};

inline constexpr int stage_shared_bytes = sizeof(int64);

// Gives the number of the next task, once the stages before it have ended. Every thread must call it.
LANEFOLD_DEVICE int64 take_task(stage_counters& counters, int64 stages, int64 tasks_in_stage) {
  auto& shared_ticket = *reinterpret_cast<int64*>(shared_memory());
  if (thread_index() == 0) {
    shared_ticket = static_cast<int64>(atomic_add(&counters.tasks_taken, uint64{1}));
    const auto awaited = static_cast<uint64>(smaller(shared_ticket / tasks_in_stage, stages));
    uint64 done = 0;
    while (done < awaited) atomic_load<1>(&counters.stages_done, &done);
    fence();
  }
  sync_block();
  return shared_ticket;
}

LANEFOLD_DEVICE void finish_task(stage_counters& counters, int64 stage, int64 tasks_in_stage) {
  if (thread_index() != 0) return;
  fence();
  const uint64 next_stage = stage + 1;
  if (atomic_add(&counters.tasks_done, uint64{1}) + 1 == next_stage * tasks_in_stage) {
    fence();
    atomic_store<1>(&counters.stages_done, &next_stage);
  }
}

// Every thread of a block calls run(stage, task) for the same tasks, and returns when all stages have ended.
// A block waits only for tasks that others have already taken, so any number of blocks will do. One that is
// alone in its launch needs neither counters nor shared memory.
template <class Run>
LANEFOLD_DEVICE void run_in_stages(stage_counters* counters, int64 stages, int64 tasks_in_stage,
                                   const Run& run) {
  for (int64 turn = 0;; ++turn) {
    const int64 ticket = counters != nullptr ? take_task(*counters, stages, tasks_in_stage) : turn;
    const int64 stage = ticket / tasks_in_stage;
    if (stage < stages) run(stage, ticket - stage * tasks_in_stage);
    sync_block();
    if (stage >= stages) return;
    if (counters != nullptr) finish_task(*counters, stage, tasks_in_stage);
  }
}

}  // namespace lanefold::detail
