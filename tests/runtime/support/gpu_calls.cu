#include "runtime/support/gpu_calls.hpp"

#include <lanefold/scan.hpp>
#include <lanefold/sort.hpp>

namespace lanefold::test {

void scan_by_templates(std::span<int> items, cudaStream_t stream) {
  inclusive_scan(cuda_backend(stream), items.data(), items.data(), std::ssize(items));
}

void sort_by_templates(std::span<int> items, cudaStream_t stream) {
  radix_sort(cuda_backend(stream), items.data(), items.data(), std::ssize(items));
}

cudaStream_t default_stream_of_legacy_unit() { return cuda_backend{}.stream(); }

}  // namespace lanefold::test
