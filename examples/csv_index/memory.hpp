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
#endif

// Returns once the back end has done all the work given to it.
inline void wait_for(jit::backend backend) {
#if CSV_INDEX_HAS_CUDA
  if (backend == jit::backend::cuda) check(cudaDeviceSynchronize());
#else
  if (backend == jit::backend::cuda) throw std::runtime_error("csv_index was built without the CUDA toolkit");
#endif
}

// Throws, naming what is missing, unless this program can use the back end.
inline void start_backend(jit::backend backend) {
  jit::require(backend);
  wait_for(backend);  // Starts the CUDA runtime, which can fail even where the driver works.
}

// Items, and the slot through which plans reach them.
template <class Item>
class device_array {
 public:
  device_array(jit::backend backend, std::int64_t count) : backend_(backend), count_(count) {
#if CSV_INDEX_HAS_CUDA
    if (backend == jit::backend::cuda) {
      void* data = nullptr;
      check(cudaMalloc(&data, count * sizeof(Item)));
      items_.reset(static_cast<Item*>(data), cudaFree);
      return;
    }
#endif
    items_ = std::make_unique_for_overwrite<Item[]>(count);
  }

  [[nodiscard]] jit::binding bind() const { return slot.bind(items_.get(), count_); }
  void write(const void* from, std::int64_t count) const { copy(items_.get(), from, count); }

  [[nodiscard]] Item front() const {
    Item first{};
    copy(&first, items_.get(), 1);
    return first;
  }

  jit::buffer<Item> slot;

 private:
  void copy(void* to, const void* from, std::int64_t count) const {
#if CSV_INDEX_HAS_CUDA
    if (backend_ == jit::backend::cuda)
      return check(cudaMemcpy(to, from, count * sizeof(Item), cudaMemcpyDefault));
#endif
    std::memcpy(to, from, count * sizeof(Item));
  }

  jit::backend backend_;
  std::int64_t count_;
  std::shared_ptr<Item[]> items_;
};

}  // namespace csv
