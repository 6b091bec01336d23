// The host back end's threads. Without OpenMP the blocks run one after another, with the same results.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <time.h>  // NOLINT(modernize-deprecated-headers): nanosleep is POSIX's

#include <exception>

#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/backends/interruption.hpp>

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace lanefold::detail {

#if defined(_OPENMP)
// GNU OpenMP would wait for ever for threads that a child lacks. So a fork ends the forking thread's team,
// and the next parallel region starts another, in the parent as in the child.
inline void end_team() { omp_pause_resource_all(omp_pause_soft); }

inline const int fork_handler_status = pthread_atfork(end_team, nullptr, nullptr);
#endif

// Compiler built-ins stand in for <atomic>, which is slow to compile.
class shared_progress final : public turnstile {
 public:
  int64 take_block() { return __atomic_fetch_add(&next_block_, 1, __ATOMIC_RELAXED); }

  bool wait(int64 block) override {
    constexpr int spins_before_yielding = 2000;
    for (int spins = 0; __atomic_load_n(&passed_, __ATOMIC_ACQUIRE) != block;) {
      if (has_failed()) return false;
      // With more threads than cores, the awaited one may need this core.
      if (spins == spins_before_yielding) {
        sched_yield();
      } else {
        ++spins;
      }
    }
    return true;
  }

  void pass(int64 block) override { __atomic_store_n(&passed_, block + 1, __ATOMIC_RELEASE); }

  void leave() { __atomic_fetch_add(&threads_done_, 1, __ATOMIC_RELAXED); }

  [[nodiscard]] bool have_all_left(int threads) const {
    return __atomic_load_n(&threads_done_, __ATOMIC_RELAXED) == threads;
  }

  [[nodiscard]] bool has_failed() const { return __atomic_load_n(&failed_, __ATOMIC_RELAXED); }

  // Keeps the first exception, since none may leave a parallel region.
  void fail_with_current_exception() {
    if (!__atomic_exchange_n(&failed_, true, __ATOMIC_RELAXED)) failure_ = std::current_exception();
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  alignas(64) int64 next_block_ = 0;
  alignas(64) int64 passed_ = 0;
  int threads_done_ = 0;
  bool failed_ = false;
  std::exception_ptr failure_;
};

// The part of the blocks that falls to one of `threads` threads.
inline void run_blocks(int64 block_count, block_task task, int thread, int threads, shared_progress& progress,
                       const interruption& caller) {
  const bool takes_turns = task.order == block_order::in_turn;
  const int64 end = takes_turns ? block_count : block_count * (thread + 1) / threads;
  int64 block = takes_turns ? progress.take_block() : block_count * thread / threads;
  while (block < end && !progress.has_failed()) {
    caller.throw_if_asked();
    task.run(task.context, block, progress);
    block = takes_turns ? progress.take_block() : block + 1;
  }
}

// At OpenMP's barrier the calling thread could not ask whether to stop.
inline void wait_for_other_threads(int threads, const shared_progress& progress, const interruption& caller) {
  constexpr int yields_before_sleeping = 20'000;
  constexpr timespec nap{0, 100'000};
  for (int yields = 0; !progress.have_all_left(threads) && !progress.has_failed();) {
    caller.throw_if_asked();
    if (yields == yields_before_sleeping) {
      nanosleep(&nap, nullptr);
    } else {
      ++yields;
      sched_yield();
    }
  }
}

inline void run_thread_of_team(int64 block_count, block_task task, int thread, int threads,
                               shared_progress& progress) noexcept {
  const interruption caller = thread == 0 && task.may_stop ? current_interruption : interruption{};
  try {
    run_blocks(block_count, task, thread, threads, progress, caller);
    if (threads == 1) return;
    progress.leave();
    if (caller.is_possible()) wait_for_other_threads(threads, progress, caller);
  } catch (...) {
    progress.fail_with_current_exception();
  }
}

// A host_team. Small inputs stay on the calling thread.
inline void openmp_team(int64 block_count, block_task task) {
  shared_progress progress;
#if defined(_OPENMP)
  const int64 min_parallel_blocks = task.order == block_order::in_turn ? 3 : 6;
  if (block_count >= min_parallel_blocks && omp_get_max_threads() > 1) {
#pragma omp parallel default(none) shared(block_count, task, progress)
    run_thread_of_team(block_count, task, omp_get_thread_num(), omp_get_num_threads(), progress);
    return progress.rethrow_failure();
  }
#endif
  run_thread_of_team(block_count, task, 0, 1, progress);
  progress.rethrow_failure();
}

}  // namespace lanefold::detail
