// Compiled with --default-stream=per-thread.
#include <lanefold/scan.hpp>

#include "runtime/support/gpu_calls.hpp"

namespace lanefold::test {

// A kernel that the other unit lacks, so that this unit's code launches it.
void scan_in_per_thread_unit(std::span<int> items) {
  auto* const words = reinterpret_cast<unsigned*>(items.data());
  inclusive_scan(cuda_backend{}, words, words, std::ssize(items));
}

cudaStream_t default_stream_of_per_thread_unit() { return cuda_backend{}.stream(); }

}  // namespace lanefold::test
