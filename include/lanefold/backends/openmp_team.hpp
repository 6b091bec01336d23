// The host back end's threads. Without OpenMP the blocks run one after another, with the same results.
#pragma once

#include <sched.h>

#include <exception>

#include <lanefold/algorithms/host_call.hpp>

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace lanefold::detail {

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
  bool failed_ = false;
  std::exception_ptr failure_;
};

inline void run_block(block_task task, int64 block, shared_progress& progress) noexcept {
  try {
    if (!progress.has_failed()) task.run(task.context, block, progress);
  } catch (...) {
    progress.fail_with_current_exception();
  }
}

// The part of the blocks that falls to one of `threads` threads.
inline void run_blocks(int64 block_count, block_task task, int thread, int threads,
                       shared_progress& progress) {
  if (task.order == block_order::in_turn) {
    for (int64 block = progress.take_block(); block < block_count; block = progress.take_block()) {
      run_block(task, block, progress);
    }
  } else {
    const int64 end = block_count * (thread + 1) / threads;
    for (int64 block = block_count * thread / threads; block < end; ++block) run_block(task, block, progress);
  }
}

// A host_team. Small inputs stay on the calling thread.
inline void openmp_team(int64 block_count, block_task task) {
  shared_progress progress;
#if defined(_OPENMP)
  const int64 min_parallel_blocks = task.order == block_order::in_turn ? 3 : 6;
  if (block_count >= min_parallel_blocks && omp_get_max_threads() > 1) {
#pragma omp parallel default(none) shared(block_count, task, progress)
    run_blocks(block_count, task, omp_get_thread_num(), omp_get_num_threads(), progress);
    return progress.rethrow_failure();
  }
#endif
  run_blocks(block_count, task, 0, 1, progress);
  progress.rethrow_failure();
}

}  // namespace lanefold::detail
