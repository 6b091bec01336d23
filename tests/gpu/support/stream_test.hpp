// The fixture of tests that have a stream of their own. Without a GPU they are skipped.
#pragma once

#include <gtest/gtest.h>

#include "gpu/support/cuda_handles.hpp"

namespace lanefold::test {

class StreamTest : public testing::Test {
 protected:
  void SetUp() override {
    int devices = 0;
    const cudaError_t status = cudaGetDeviceCount(&devices);
    if (status != cudaSuccess) GTEST_SKIP() << "no GPU: " << cudaGetErrorString(status);
    stream_ = make_stream();
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

 private:
  owned_stream stream_;
};

}  // namespace lanefold::test
