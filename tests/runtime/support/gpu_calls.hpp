// The calls of the templates that these tests make, and arrays to make them on.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "gpu/support/cuda_handles.hpp"

namespace lanefold::test {

// The null stream is the legacy one in the first three, and the per-thread one in the last two.
void scan_by_templates(std::span<int> items, cudaStream_t stream);
void sort_by_templates(std::span<int> items, cudaStream_t stream);
cudaStream_t default_stream_of_legacy_unit();
void scan_in_per_thread_unit(std::span<int> items);
cudaStream_t default_stream_of_per_thread_unit();

class gpu_ints {
 public:
  static constexpr int count = 300'007;

  [[nodiscard]] std::span<int> items() const { return {memory_.get(), count}; }

  void write(const std::vector<int>& values, cudaStream_t stream) const {
    must(cudaMemcpyAsync(memory_.get(), values.data(), items().size_bytes(), cudaMemcpyDefault, stream));
    must(cudaStreamSynchronize(stream));
  }

  [[nodiscard]] std::vector<int> read(cudaStream_t stream) const {
    std::vector<int> values(count);
    must(cudaMemcpyAsync(values.data(), memory_.get(), items().size_bytes(), cudaMemcpyDefault, stream));
    must(cudaStreamSynchronize(stream));
    return values;
  }

  static std::vector<int> all(int value) { return std::vector<int>(count, value); }

  static std::vector<int> rising() {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 1);
    return values;
  }

 private:
  device_memory<int> memory_ = allocate_on_device<int>(count);
};

}  // namespace lanefold::test
