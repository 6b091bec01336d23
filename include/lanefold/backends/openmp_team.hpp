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

inline void work_through_blocks(int64 block_count, block_task task, shared_progress& progress) noexcept {
  try {
    for (int64 block = progress.take_block(); block < block_count; block = progress.take_block()) {
      if (progress.has_failed()) return;
      task.run(task.context, block, progress);
    }
  } catch (...) {
    progress.fail_with_current_exception();
  }
}

// A host_team. Small inputs stay on the calling thread.
inline void openmp_team(int64 block_count, block_task task) {
  shared_progress progress;
#if defined(_OPENMP)
  constexpr int64 min_parallel_blocks = 3;
  if (block_count >= min_parallel_blocks && omp_get_max_threads() > 1) {
#pragma omp parallel default(none) shared(block_count, task, progress)
    work_through_blocks(block_count, task, progress);
  }
#endif
  work_through_blocks(block_count, task, progress);
  progress.rethrow_failure();
}

}  // namespace lanefold::detail
