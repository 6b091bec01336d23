// The back end under test: CUDA under nvcc, the simulator with LANEFOLD_TEST_SIMULATOR, else the host.
//
// These environment variables vary a run:
//   LANEFOLD_TEST_SEED        Another draw of the random cases and of the simulator's order of turns.
//   LANEFOLD_TEST_FULL_TILES  The simulator uses a GPU's tiles instead of tiny ones.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include <lanefold/lanefold.hpp>

#if defined(LANEFOLD_TEST_SIMULATOR)
#include <lanefold/backends/simulator.hpp>
#endif

namespace lanefold::test {

inline std::uint64_t run_seed() {
  const char* text = std::getenv("LANEFOLD_TEST_SEED");
  return text == nullptr ? 0 : std::stoull(text);
}

#if defined(__CUDACC__)

using tested_backend = cuda_backend;

inline cuda_backend backend(const allocator& memory = {}) { return {cudaStream_t{}, memory}; }

class backend_test : public testing::Test {
 protected:
  void SetUp() override {
    int devices = 0;
    const cudaError_t status = cudaGetDeviceCount(&devices);
    if (status != cudaSuccess) GTEST_SKIP() << "no GPU: " << cudaGetErrorString(status);
  }
};

#elif defined(LANEFOLD_TEST_SIMULATOR)

using tested_backend = simulator_backend;

inline std::uint64_t calls_in_this_test = 0;

// Every call meets another order of turns, and a test meets the same ones when it runs alone.
inline simulator_backend backend(const allocator& memory = {}) {
  const std::uint64_t seed = run_seed() * 1'000'000 + calls_in_this_test++;
  return simulator_backend({.seed = seed,
                            .tiny_tiles = std::getenv("LANEFOLD_TEST_FULL_TILES") == nullptr,
                            .blocks_in_flight = static_cast<int>((seed + 3) % 7) + 1},
                           memory);
}

class backend_test : public testing::Test {
 protected:
  void SetUp() override { calls_in_this_test = 0; }
};

#else

using tested_backend = host_backend;

inline host_backend backend(const allocator& memory = {}) { return host_backend(memory); }

class backend_test : public testing::Test {};

#endif

}  // namespace lanefold::test
