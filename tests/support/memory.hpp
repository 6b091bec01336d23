// Raw memory that the back end under test can reach: device memory under nvcc, host memory otherwise.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

#if defined(__CUDACC__)
#include <cuda_runtime.h>
#endif

namespace lanefold::test {

inline constexpr std::size_t allocation_alignment = 256;

#if defined(__CUDACC__)

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

inline std::byte* allocate_bytes(std::size_t count) {
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, count));
  return static_cast<std::byte*>(memory);
}

inline void release_bytes(std::byte* memory) { cudaFree(memory); }

// In either direction, after all work on every stream and before any that follows.
inline void copy_bytes(void* target, const void* source, std::size_t count) {
  check_cuda(cudaDeviceSynchronize());
  check_cuda(cudaMemcpy(target, source, count, cudaMemcpyDefault));
  check_cuda(cudaDeviceSynchronize());
}

#else

inline std::byte* allocate_bytes(std::size_t count) {
  return static_cast<std::byte*>(::operator new(count, std::align_val_t{allocation_alignment}));
}

inline void release_bytes(std::byte* memory) {
  ::operator delete(memory, std::align_val_t{allocation_alignment});
}

inline void copy_bytes(void* target, const void* source, std::size_t count) {
  std::memcpy(target, source, count);
}

#endif

struct memory_releaser {
  void operator()(std::byte* memory) const { release_bytes(memory); }
};

using owned_bytes = std::unique_ptr<std::byte, memory_releaser>;

}  // namespace lanefold::test
