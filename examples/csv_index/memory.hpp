// Memory that a back end can reach: on the GPU for cuda, else on the host. The only use of the CUDA runtime.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

#if CSV_INDEX_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include <lanefold/jit.hpp>

namespace csv {

namespace jit = lanefold::jit;

#if CSV_INDEX_HAS_CUDA
inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}
inline void wait_for_gpu() { check(cudaDeviceSynchronize()); }
inline void copy_with_gpu(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}
inline std::shared_ptr<void> allocate_on_gpu(std::size_t bytes) {
  void* data = nullptr;
  check(cudaMalloc(&data, bytes));
  return {data, cudaFree};
}
#else
[[noreturn]] inline void wait_for_gpu() {
  throw std::runtime_error("csv_index was built without the CUDA toolkit");
}
inline void copy_with_gpu(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { wait_for_gpu(); }
inline std::shared_ptr<void> allocate_on_gpu(std::size_t /*bytes*/) { wait_for_gpu(); }
#endif

// Throws, naming what is missing, unless this program can use the back end.
inline void start_backend(jit::backend backend) {
  jit::require(backend);
  if (backend == jit::backend::cuda)
    wait_for_gpu();  // The CUDA runtime can fail even where the driver works.
}

// Items, and the slot through which plans reach them.
template <class Item>
struct device_array {
  bool on_gpu;
  std::int64_t count;
  std::shared_ptr<void> items =
      on_gpu ? allocate_on_gpu(count * sizeof(Item)) : std::make_unique_for_overwrite<Item[]>(count);
  jit::buffer<Item> slot{};

  [[nodiscard]] jit::binding bind() const { return slot.bind(static_cast<Item*>(items.get()), count); }

  void write(const void* from, std::size_t bytes) const {
    if (on_gpu) return copy_with_gpu(items.get(), from, bytes);
    std::memcpy(items.get(), from, bytes);
  }

  [[nodiscard]] Item front() const {
    if (!on_gpu) return *static_cast<Item*>(items.get());
    Item first{};
    copy_with_gpu(&first, items.get(), sizeof first);
    return first;
  }
};

}  // namespace csv
