#include "c_api/support/memory.hpp"

#include <array>
#include <cstring>
#include <new>
#include <stdexcept>

#include <gtest/gtest.h>

#if LANEFOLD_TEST_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace lanefold::test {
namespace {

constexpr std::size_t guard_bytes = 256;
constexpr std::align_val_t border{256};

#if LANEFOLD_TEST_HAS_CUDA
void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// Tests bind temporaries, which end as soon as the work is enqueued.
void free_after_queued_work(void* data) {
  cudaDeviceSynchronize();
  cudaFree(data);
}
#endif

std::shared_ptr<std::byte> allocate_filled([[maybe_unused]] jit::backend backend, std::size_t bytes) {
  void* data = nullptr;
#if LANEFOLD_TEST_HAS_CUDA
  if (backend == jit::backend::cuda) {
    check(cudaMalloc(&data, bytes));
    check(cudaMemset(data, backend_bytes::filler, bytes));
    return {static_cast<std::byte*>(data), free_after_queued_work};
  }
#endif
  data = ::operator new(bytes, border);
  std::memset(data, backend_bytes::filler, bytes);
  return {static_cast<std::byte*>(data), [](void* unused) { ::operator delete(unused, border); }};
}

}  // namespace

backend_bytes::backend_bytes(jit::backend backend, std::size_t bytes, std::size_t offset)
    : backend_(backend),
      bytes_(bytes),
      start_(guard_bytes + offset),
      storage_(allocate_filled(backend, start_ + bytes + guard_bytes)) {}

void backend_bytes::write(const void* from) const { copy(data(), from, bytes_); }

void backend_bytes::read(void* to) const {
  copy(to, data(), bytes_);

  std::array<std::uint8_t, guard_bytes> intact{};
  intact.fill(filler);
  std::array<std::uint8_t, guard_bytes> guard{};
  copy(guard.data(), data() - guard_bytes, guard_bytes);
  EXPECT_TRUE(guard == intact) << "bytes before the buffer were written";
  copy(guard.data(), data() + bytes_, guard_bytes);
  EXPECT_TRUE(guard == intact) << "bytes after the buffer were written";
}

void backend_bytes::copy(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
#if LANEFOLD_TEST_HAS_CUDA
  if (backend_ == jit::backend::cuda) {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    return;
  }
#endif
  std::memcpy(to, from, bytes);
}

}  // namespace lanefold::test
