// Owners of CUDA resources. A failing CUDA call throws, which fails the test.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <source_location>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace lanefold::test {

inline void must(cudaError_t status, std::source_location call = std::source_location::current()) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string(call.file_name()) + ":" + std::to_string(call.line()) + ": " +
                           cudaGetErrorString(status));
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  must(cudaGetDevice(&device));
  int value = 0;
  must(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

inline std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  must(cudaMemGetInfo(&free, &total));
  return free;
}

template <auto Release>
struct releaser {
  void operator()(auto* handle) const { Release(handle); }
};

template <class Handle, auto Release>
using owner = std::unique_ptr<std::remove_pointer_t<Handle>, releaser<Release>>;

template <class T>
using device_memory = owner<T*, cudaFree>;

// Exactly `count` items, uninitialised, so that compute-sanitizer sees every stray access.
template <class T>
device_memory<T> allocate_on_device(std::int64_t count) {
  void* memory = nullptr;
  must(cudaMalloc(&memory, static_cast<std::size_t>(count) * sizeof(T)));
  return device_memory<T>(static_cast<T*>(memory));
}

template <class T>
using pinned_memory = owner<T*, cudaFreeHost>;

// Host memory that kernels reach at the same address.
template <class T>
pinned_memory<T> allocate_pinned(std::int64_t count) {
  void* memory = nullptr;
  must(cudaMallocHost(&memory, static_cast<std::size_t>(count) * sizeof(T)));
  return pinned_memory<T>(static_cast<T*>(memory));
}

using owned_stream = owner<cudaStream_t, cudaStreamDestroy>;

// Not ordered with the default stream, so work that strays there gives wrong results.
inline owned_stream make_stream() {
  cudaStream_t stream = nullptr;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return owned_stream(stream);
}

// Waits for the stream.
template <class T>
T read_item(const T* item, cudaStream_t stream) {
  T value{};
  must(cudaMemcpyAsync(&value, item, sizeof value, cudaMemcpyDefault, stream));
  must(cudaStreamSynchronize(stream));
  return value;
}

}  // namespace lanefold::test
