// cuda.h checks these definitions against the real driver's signatures.
#include "runtime/support/modest_driver.hpp"

#include <array>

#include <cuda.h>

using lanefold::test::driver_state;
using lanefold::test::modest_driver;

driver_state& lanefold::test::modest_driver() {
  static driver_state state;
  return state;
}

namespace {

constexpr unsigned max_shared_bytes = 99 << 10;
constexpr std::array architectures{120, 75, 72};

char primary_storage = 0;
char green_storage = 0;
auto* const primary = reinterpret_cast<CUcontext>(&primary_storage);
auto* const green = reinterpret_cast<CUcontext>(&green_storage);

thread_local CUcontext current = primary;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

template <class Result, class Value>
CUresult give(Result* result, Value value) {
  *result = static_cast<Result>(value);
  return CUDA_SUCCESS;
}

template <class Handle>
CUresult give_handle(Handle* handle) {
  return give(handle, reinterpret_cast<Handle>(&primary_storage));
}

CUresult unsafe_in_capture() {
  const bool is_prohibited =
      modest_driver().another_thread_captures && capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  return is_prohibited ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
}

CUresult count_unless_prohibited(int& counter, int change) {
  if (unsafe_in_capture() == CUDA_SUCCESS) counter += change;
  return unsafe_in_capture();
}

bool is_green(const void* stream) { return stream == &modest_driver().green_stream; }

CUstreamCaptureStatus capture_status(const void* stream) {
  return stream == &modest_driver().capturing_stream ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                     : CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter): these are the driver's own,
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): less the names of what they ignore.
extern "C" {

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return give(version, 12090); }
CUresult cuGetErrorString(CUresult, const char** text) { return give(text, "a rule was broken"); }
CUresult cuDeviceGetCount(int* count) { return give(count, architectures.size()); }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return give(value, architectures.at(device) / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return give(value, architectures.at(device) % 10);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return give(value, driver_state::multiprocessors);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return give(value, max_shared_bytes);
    default:
      return give(value, 0);
  }
}

CUresult cuCtxGetCurrent(CUcontext* context) { return give(context, current); }
CUresult cuCtxSetCurrent(CUcontext context) { return give(&current, context); }
CUresult cuCtxGetDevice(CUdevice* device) { return give(device, modest_driver().device); }
CUresult cuCtxGetId(CUcontext, unsigned long long* id) { return give(id, modest_driver().context_id); }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) { return give(context, primary); }
CUresult cuCtxFromGreenCtx(CUcontext* context, CUgreenCtx) { return give(context, green); }

CUresult cuCtxGetDevResource(CUcontext context, CUdevResource* resource, CUdevResourceType type) {
  if (type != CU_DEV_RESOURCE_TYPE_SM) return CUDA_ERROR_INVALID_RESOURCE_TYPE;
  return give(&resource->sm.smCount,
              context == green ? driver_state::green_multiprocessors : driver_state::multiprocessors);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return is_green(stream) ? CUDA_ERROR_NOT_SUPPORTED : give(context, primary);
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* green_context) {
  *green_context = is_green(stream) ? reinterpret_cast<CUgreenCtx>(green) : nullptr;
  return give(context, primary);
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return give(id, reinterpret_cast<unsigned long long>(stream));
}

CUresult cuStreamCreate(CUstream* stream, unsigned) { return give_handle(stream); }
CUresult cuStreamDestroy(CUstream) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream) { return unsafe_in_capture(); }
CUresult cuEventCreate(CUevent* event, unsigned) { return give_handle(event); }
CUresult cuEventRecord(CUevent, CUstream) { return CUDA_SUCCESS; }
CUresult cuEventQuery(CUevent) { return unsafe_in_capture(); }
CUresult cuEventSynchronize(CUevent) { return unsafe_in_capture(); }
CUresult cuEventDestroy(CUevent) { return CUDA_SUCCESS; }

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return give(mode, std::exchange(capture_mode, *mode));
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  if (stream == nullptr && modest_driver().blocking_stream_captures)
    return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  return give(status, capture_status(stream));
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t*,
                                   CUgraph* graph, const CUgraphNode**, size_t*) {
  *status = capture_status(stream);
  return give_handle(graph);
}

CUresult cuUserObjectCreate(CUuserObject* object, void* data, CUhostFn destroy, unsigned, unsigned) {
  modest_driver().held_by_graphs.emplace_back(destroy, data);
  return give_handle(object);
}

CUresult cuUserObjectRelease(CUuserObject, unsigned) { return CUDA_SUCCESS; }
CUresult cuGraphRetainUserObject(CUgraph, CUuserObject, unsigned, unsigned) { return CUDA_SUCCESS; }

CUresult cuLibraryLoadData(CUlibrary* library, const void*, CUjit_option*, void**, unsigned, CUlibraryOption*,
                           void**, unsigned) {
  ++modest_driver().libraries;
  return give_handle(library);
}

CUresult cuLibraryUnload(CUlibrary) { return count_unless_prohibited(modest_driver().libraries, -1); }
CUresult cuLibraryGetModule(CUmodule* module, CUlibrary) { return give_handle(module); }
CUresult cuLibraryGetGlobal(CUdeviceptr*, size_t*, CUlibrary, const char*) { return CUDA_ERROR_NOT_FOUND; }
CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary, const char*) { return give_handle(kernel); }
CUresult cuKernelGetFunction(CUfunction* function, CUkernel) { return give_handle(function); }
CUresult cuKernelSetAttribute(CUfunction_attribute, int, CUkernel, CUdevice) { return CUDA_SUCCESS; }

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel, CUdevice) {
  return give(value, attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t) {
  return give(blocks, driver_state::blocks_per_multiprocessor);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction, void**, void**) {
  if (config->sharedMemBytes > max_shared_bytes) return CUDA_ERROR_INVALID_VALUE;
  ++modest_driver().launches;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned, CUpointer_attribute*, void** values, CUdeviceptr) {
  return give(static_cast<unsigned*>(values[0]), CU_MEMORYTYPE_DEVICE);
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t) {
  *address = reinterpret_cast<CUdeviceptr>(&primary_storage);
  return count_unless_prohibited(modest_driver().allocations, 1);
}

CUresult cuMemFree(CUdeviceptr) { return count_unless_prohibited(modest_driver().allocations, -1); }
CUresult cuMemsetD8Async(CUdeviceptr, unsigned char, size_t, CUstream) { return CUDA_SUCCESS; }
CUresult cuMemcpyAsync(CUdeviceptr, CUdeviceptr, size_t, CUstream) { return CUDA_SUCCESS; }
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D*, CUstream) { return CUDA_SUCCESS; }
CUresult cuMemcpyHtoDAsync(CUdeviceptr, const void*, size_t, CUstream) { return CUDA_SUCCESS; }
CUresult cuMemcpyDtoHAsync(void*, CUdeviceptr, size_t, CUstream) { return CUDA_SUCCESS; }

CUresult cuMemPoolCreate(CUmemoryPool*, const CUmemPoolProps*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, void*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuMemAllocAsync(CUdeviceptr*, size_t, CUstream) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuMemFreeAsync(CUdeviceptr, CUstream) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuMemAllocFromPoolAsync(CUdeviceptr*, size_t, CUmemoryPool, CUstream) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(readability-identifier-naming, readability-named-parameter)
