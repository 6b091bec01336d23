// Device memory whose contents come from the host, and are compared there.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "gpu/support/cuda_handles.hpp"

namespace lanefold::test {

template <class Item>
class device_array {
 public:
  explicit device_array(std::int64_t count) : memory_(allocate_on_device<Item>(count)), count_(count) {}
  device_array(const std::vector<Item>& items, cudaStream_t stream) : device_array(std::ssize(items)) {
    write(items, stream);
  }

  [[nodiscard]] Item* data() const { return memory_.get(); }
  [[nodiscard]] std::span<Item> items() const { return {data(), count_}; }

  // CUDA has taken a copy of pageable memory by the time it returns, so `items` need not last.
  void write(const std::vector<Item>& items, cudaStream_t stream) {
    if (items.size() != count_) throw std::invalid_argument("an array is written as a whole");
    must(cudaMemcpyAsync(data(), items.data(), count_ * sizeof(Item), cudaMemcpyHostToDevice, stream));
  }

  // Waits for the stream.
  [[nodiscard]] testing::AssertionResult holds(const std::vector<Item>& expected, cudaStream_t stream) const {
    if (expected.size() != count_) throw std::invalid_argument("an array is compared as a whole");
    std::vector<Item> actual(count_);
    must(cudaMemcpyAsync(actual.data(), data(), count_ * sizeof(Item), cudaMemcpyDeviceToHost, stream));
    must(cudaStreamSynchronize(stream));
    const auto [found, wanted] = std::mismatch(actual.begin(), actual.end(), expected.begin());
    if (found == actual.end()) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "item " << found - actual.begin() << " is " << *found << ", not " << *wanted;
  }

 private:
  device_memory<Item> memory_;
  std::size_t count_;
};

}  // namespace lanefold::test
