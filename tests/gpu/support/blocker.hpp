// A kernel that does nothing until the host lets it go: it holds back its stream and fills multiprocessors.
#pragma once

#include <cuda_runtime.h>

#include "gpu/support/cuda_handles.hpp"

namespace lanefold::test {

// While one runs, whatever waits for the whole device (cudaFree, loading a kernel for its first launch)
// waits until the blocker gives up, after ten seconds. So make every call once beforehand.
class blocker {
 public:
  // Returns once the kernel has taken all the shared memory of that many multiprocessors.
  explicit blocker(cudaStream_t stream, int multiprocessors = 1);
  blocker(const blocker&) = delete;
  blocker& operator=(const blocker&) = delete;
  ~blocker();

  // Ends the kernel. True if it was still waiting, false if it had given up.
  bool release();

 private:
  [[nodiscard]] bool any_block_is(int state) const;

  int blocks_;
  pinned_memory<int> released_;
  pinned_memory<int> states_;  // One for each block.
};

}  // namespace lanefold::test
