#include "memory.hpp"

#include <cstring>
#include <stdexcept>
#include <string>

#if CSV_INDEX_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace csv {
namespace {

#if CSV_INDEX_HAS_CUDA

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

void synchronise_device() { check(cudaDeviceSynchronize()); }

std::shared_ptr<void> allocate_on_device(std::size_t bytes) {
  void* data = nullptr;
  check(cudaMalloc(&data, bytes));
  return {data, cudaFree};
}

void copy_with_device(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

#else

[[noreturn]] void refuse() { throw std::runtime_error("csv_index was built without the CUDA toolkit"); }

void synchronise_device() { refuse(); }
std::shared_ptr<void> allocate_on_device(std::size_t /*bytes*/) { refuse(); }
void copy_with_device(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { refuse(); }

#endif

std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  return {::operator new(bytes), [](void* data) { ::operator delete(data); }};
}

}  // namespace

void start_backend(jit::backend backend) {
  jit::require(backend);
  wait_for(backend);  // Starts the CUDA runtime, which can fail even where the driver works.
}

void wait_for(jit::backend backend) {
  if (backend == jit::backend::cuda) synchronise_device();
}

memory::memory(jit::backend backend, std::size_t bytes)
    : backend_(backend),
      data_(backend == jit::backend::cuda ? allocate_on_device(bytes) : allocate_on_host(bytes)) {}

void memory::copy(void* to, const void* from, std::size_t bytes) const {
  if (backend_ == jit::backend::cuda) {
    copy_with_device(to, from, bytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace csv
