// Sources that nvcc compiles test the GPU. Those that a plain compiler compiles give Thrust its C++ device
// system, whose "device" memory the simulator and the host back end can reach.
#pragma once

#include <gtest/gtest.h>
#include <thrust/device_ptr.h>

#include <cstdint>

#include <lanefold/interop/thrust.hpp>
#include <lanefold/lanefold.hpp>

#if !defined(__CUDACC__)
#include <lanefold/backends/simulator.hpp>
#endif

#include "support/backend.hpp"
#include "support/buffer.hpp"
#include "support/items.hpp"
#include "support/oracle.hpp"

namespace lanefold::test {

#if defined(__CUDACC__)

inline constexpr std::int64_t several_tiles = 100'003;

template <class Test>
void on_each_backend(Test test) {
  test(cuda_backend{});
}

#else

inline constexpr std::int64_t several_tiles = 1003;

template <class Test>
void on_each_backend(Test test) {
  {
    SCOPED_TRACE("simulator");
    test(simulator_backend({.tiny_tiles = true}));
  }
  SCOPED_TRACE("host");
  test(host_backend{});
}

#endif

template <class T>
thrust::device_ptr<T> on_device(const buffer<T>& items) {
  return thrust::device_ptr<T>(items.data());
}

// Small enough that sums and products of a few stay exact, also as floats.
inline std::vector<int> small_integers(std::int64_t count, std::uint64_t seed = 0) {
  return tabulate(
      count, [=](std::int64_t index) { return static_cast<int>(scramble(scramble(seed) + index) % 10); });
}

struct times {
  int factor;

  LANEFOLD_HOST_DEVICE int operator()(int item) const { return factor * item; }
};

}  // namespace lanefold::test
