// The CUDA runtime, with its failures as exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include <lanefold/core/standard_library.hpp>

#include <lanefold/backends/stream_scratch.hpp>
#include <lanefold/core/config.hpp>
#include <lanefold/core/error.hpp>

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

// While any thread captures a graph, CUDA by default fails every thread's allocations and waits, and the
// capture with them. Ours concern only their own stream, so this thread is exempt while one of these lives.
class relaxed_capture {
 public:
  relaxed_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  relaxed_capture(const relaxed_capture&) = delete;
  relaxed_capture& operator=(const relaxed_capture&) = delete;
  ~relaxed_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// The runtime lends out the driver's functions, which tell what it does not.
template <class Function>
Function* driver_function(const char* name) {
  constexpr unsigned first_version = 12000;
  void* function = nullptr;
  check_cuda(cudaGetDriverEntryPointByVersion(name, &function, first_version, cudaEnableLegacyStream),
             "find a function of the driver");
  if (function == nullptr) throw_error(error_code::device_failed, {"the CUDA driver lacks ", name});
  return reinterpret_cast<Function*>(function);
}

inline uint64 current_context_id() {
  static auto* const get_id = driver_function<int(void* context, unsigned long long* id)>("cuCtxGetId");
  unsigned long long id = 0;
  if (get_id(nullptr, &id) != 0) {
    throw_error(error_code::device_failed, {"CUDA could not identify the context"});
  }
  return id;
}

inline bool has_memory_pools() {
  int device = 0;
  int answer = 0;
  cudaGetDevice(&device);  // A failure here is that of the allocation too, which reports it.
  cudaDeviceGetAttribute(&answer, cudaDevAttrMemoryPoolsSupported, device);
  return answer != 0;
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

// A stream as stream_scratch wants it. The handle is never null, as that means different streams to the
// copies of these functions that different units hold.
class runtime_stream {
 public:
  runtime_stream(cudaStream_t handle, const allocator& memory) : handle_(handle), memory_(memory) {}

  [[nodiscard]] cudaStream_t handle() const { return handle_; }
  [[nodiscard]] const allocator& memory() const { return memory_; }

  [[nodiscard]] bool is_capturing() const {
    cudaStreamCaptureStatus status{};
    check_cuda(cudaStreamIsCapturing(handle_, &status), "query the stream");
    return status != cudaStreamCaptureStatusNone;
  }

  [[nodiscard]] uint64 id() const {
    unsigned long long id = 0;
    check_cuda(cudaStreamGetId(handle_, &id), "identify the stream");
    return id;
  }

  // Call this only after id(), which gives the thread a context if it has none.
  [[nodiscard]] static uint64 context_id() { return current_context_id(); }

  [[nodiscard]] void* allocate(uint64 bytes) const {
    const relaxed_capture relaxed;
    void* memory = nullptr;
    cudaError_t status = cudaSuccess;
    const bool is_captured = is_capturing();
    if (!has_memory_pools()) {
      if (is_captured) refuse_capture_without_pools();
      status = cudaMalloc(&memory, bytes);
    } else if (is_captured) {
      status = cudaMallocAsync(&memory, bytes, handle_);  // The graph owns it, whatever the pool.
    } else {
      status = cudaMallocFromPoolAsync(&memory, bytes, scratch_pool(), handle_);
    }
    check_cuda(status, "allocate scratch");
    return memory;
  }

  void clear(void* memory, uint64 bytes) const {
    check_cuda(cudaMemsetAsync(memory, 0, bytes, handle_), "clear scratch");
  }

  void copy(void* to, const void* from, uint64 bytes) const {
    const relaxed_capture relaxed;
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, handle_), "copy an output");
  }

  void copy_rows(void* to, const void* from, uint64 bytes, uint64 rows, uint64 pitch) const {
    const relaxed_capture relaxed;
    check_cuda(cudaMemcpy2DAsync(to, pitch, from, pitch, bytes, rows, cudaMemcpyDefault, handle_),
               "copy an output");
  }

  void release(void* memory) const {
    const relaxed_capture relaxed;
    if (has_memory_pools()) {
      cudaFreeAsync(memory, handle_);
      return;
    }
    cudaStreamSynchronize(handle_);
    cudaFree(memory);
  }

  void read(void* to, const void* from, uint64 bytes) const {
    const relaxed_capture relaxed;
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, handle_), "read a check's result");
    check_cuda(cudaStreamSynchronize(handle_), "wait for a check");
  }

 private:
  cudaStream_t handle_;
  allocator memory_;
};

}  // namespace lanefold::detail
