#include "gpu/support/blocker.hpp"

#include <algorithm>
#include <cstdint>
#include <thread>

namespace lanefold::test {
namespace {

enum block_state : int { not_started, waiting, was_released, gave_up };

constexpr std::uint64_t patience_nanoseconds = 10'000'000'000;

__device__ std::uint64_t nanoseconds_now() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void wait_for_release(const volatile int* released, volatile int* states) {
  const std::uint64_t deadline = nanoseconds_now() + patience_nanoseconds;
  states[blockIdx.x] = waiting;
  __threadfence_system();
  while (*released == 0 && nanoseconds_now() < deadline) __nanosleep(50'000);
  states[blockIdx.x] = *released != 0 ? was_released : gave_up;
  __threadfence_system();
}

void signal_release(volatile int* released) { *released = 1; }

}  // namespace

blocker::blocker(cudaStream_t stream, int multiprocessors)
    : blocks_(multiprocessors), released_(allocate_pinned<int>(1)), states_(allocate_pinned<int>(blocks_)) {
  *released_ = 0;
  std::fill_n(states_.get(), blocks_, not_started);

  const int shared_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  must(cudaFuncSetAttribute(wait_for_release, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  wait_for_release<<<blocks_, 1, shared_bytes, stream>>>(released_.get(), states_.get());
  must(cudaGetLastError());
  while (any_block_is(not_started) && cudaStreamQuery(stream) == cudaErrorNotReady) std::this_thread::yield();
  cudaGetLastError();  // "Not ready" is no error.
}

blocker::~blocker() {
  signal_release(released_.get());
  // The kernel must end before its memory goes, and its stream may be gone already.
  cudaDeviceSynchronize();
}

bool blocker::release() {
  const bool was_waiting = !any_block_is(gave_up) && !any_block_is(not_started);
  signal_release(released_.get());
  return was_waiting;
}

bool blocker::any_block_is(int state) const {
  const volatile int* states = states_.get();
  return std::any_of(states, states + blocks_, [&](int each) { return each == state; });
}

}  // namespace lanefold::test
