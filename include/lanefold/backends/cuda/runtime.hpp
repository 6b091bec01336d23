// The CUDA runtime, with its failures as exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include <lanefold/core/standard_library.hpp>

#include <lanefold/core/config.hpp>
#include <lanefold/error.hpp>

namespace lanefold::detail {

inline error_code code_of(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return error_code::out_of_memory;
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      return error_code::unavailable;
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      return error_code::incompatible;
    default:
      return error_code::device_failed;
  }
}

inline void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // It is reported here, so the program's own next check should not find it.
  const error_code code = code_of(status);
  const char* summary =
      code == error_code::unavailable ? "there is no usable GPU, so CUDA cannot " : "CUDA could not ";
  throw_error(code, {summary, action, ": ", cudaGetErrorString(status)});
}

inline int current_device() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "find the current device");
  return device;
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, attribute, current_device()), "describe the device");
  return value;
}

// The default pool returns its memory at every synchronisation, and mapping it again is slow.
inline cudaMemPool_t scratch_pool() {
  constexpr int max_devices = 64;
  static std::mutex mutex;
  static cudaMemPool_t pools[max_devices];

  const int device = current_device();
  if (device >= max_devices) throw_error(error_code::unsupported, {"only the first 64 devices can be used"});
  const std::lock_guard lock(mutex);
  if (pools[device] == nullptr) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    check_cuda(cudaMemPoolCreate(&pools[device], &properties), "create a pool for scratch");
    uint64 bytes_to_keep = 64 << 20;
    check_cuda(cudaMemPoolSetAttribute(pools[device], cudaMemPoolAttrReleaseThreshold, &bytes_to_keep),
               "set up the pool for scratch");
  }
  return pools[device];
}

// A stream as stream_scratch wants it.
struct runtime_stream {
  cudaStream_t handle;

  [[nodiscard]] bool is_capturing() const {
    cudaStreamCaptureStatus status{};
    check_cuda(cudaStreamIsCapturing(handle, &status), "query the stream");
    return status != cudaStreamCaptureStatusNone;
  }

  [[nodiscard]] uint64 id() const {
    unsigned long long id = 0;
    check_cuda(cudaStreamGetId(handle, &id), "identify the stream");
    return id;
  }

  [[nodiscard]] void* allocate(uint64 bytes) const {
    void* memory = nullptr;
    // A graph owns what is allocated while it is captured, whatever the pool.
    const cudaError_t status = is_capturing()
                                   ? cudaMallocAsync(&memory, bytes, handle)
                                   : cudaMallocFromPoolAsync(&memory, bytes, scratch_pool(), handle);
    check_cuda(status, "allocate scratch");
    return memory;
  }

  void clear(void* memory, uint64 bytes) const {
    check_cuda(cudaMemsetAsync(memory, 0, bytes, handle), "clear scratch");
  }

  void release(void* memory) const { cudaFreeAsync(memory, handle); }

  void read(void* to, const void* from, uint64 bytes) const {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, handle), "read a check's result");
    check_cuda(cudaStreamSynchronize(handle), "wait for a check");
  }
};

}  // namespace lanefold::detail
