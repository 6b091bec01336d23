#include "launch/cuda_driver.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <string>

#include "compile/driver_version.hpp"
#include "refuse.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

error_code code_of(cu::result outcome) {
  constexpr cu::result out_of_memory = 2;
  constexpr cu::result no_binary_for_gpu = 209;
  constexpr cu::result unsupported_ptx_version = 222;
  if (outcome == out_of_memory) return error_code::out_of_memory;
  if (outcome == no_binary_for_gpu || outcome == unsupported_ptx_version) return error_code::incompatible;
  return error_code::device_failed;
}

std::string explain(const cuda_driver& api, cu::result outcome) {
  const char* text = nullptr;
  if (api.error_string(outcome, &text) != cu::success || text == nullptr) text = "unknown error";
  return std::string(text) + " (CUDA error " + std::to_string(outcome) + ")";
}

shared_library open_driver() {
  std::string failure;
  if (auto library = shared_library::open(driver_file_name, failure)) return std::move(*library);
  fail(error_code::unavailable, "there is no GPU to use: the NVIDIA driver was not found", failure);
}

}  // namespace

cuda_driver::cuda_driver(shared_library loaded) : library(std::move(loaded)) {
  bind_functions();
  bind_green_contexts();
  describe_devices();
}

// An exported name keeps its signature for good; cuda.h reaches later versions through other names.
// These are the versions for which a null stream is the legacy one, and all date from CUDA 12.0 or before.
void cuda_driver::bind_functions() {
  library.bind(error_string, "cuGetErrorString");
  library.bind(get_current_context, "cuCtxGetCurrent");
  library.bind(set_current_context, "cuCtxSetCurrent");
  library.bind(current_device, "cuCtxGetDevice");
  library.bind(retain_primary_context, "cuDevicePrimaryCtxRetain");
  library.bind(create_stream, "cuStreamCreate");
  library.bind(destroy_stream, "cuStreamDestroy_v2");
  library.bind(stream_context, "cuStreamGetCtx");
  library.bind(stream_capture_status, "cuStreamIsCapturing");
  library.bind(stream_id, "cuStreamGetId");
  library.bind(synchronize_stream, "cuStreamSynchronize");
  library.bind(context_id, "cuCtxGetId");
  library.bind(create_event, "cuEventCreate");
  library.bind(record_event, "cuEventRecord");
  library.bind(query_event, "cuEventQuery");
  library.bind(synchronize_event, "cuEventSynchronize");
  library.bind(destroy_event, "cuEventDestroy_v2");
  library.bind(exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
  library.bind(stream_capture_info, "cuStreamGetCaptureInfo_v2");
  library.bind(create_user_object, "cuUserObjectCreate");
  library.bind(release_user_object, "cuUserObjectRelease");
  library.bind(retain_in_graph, "cuGraphRetainUserObject");
  library.bind(load_library, "cuLibraryLoadData");
  library.bind(unload_library, "cuLibraryUnload");
  library.bind(get_module, "cuLibraryGetModule");
  library.bind(get_variable, "cuLibraryGetGlobal");
  library.bind(get_kernel, "cuLibraryGetKernel");
  library.bind(get_function, "cuKernelGetFunction");
  library.bind(get_kernel_attribute, "cuKernelGetAttribute");
  library.bind(set_kernel_attribute, "cuKernelSetAttribute");
  library.bind(blocks_per_multiprocessor, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
  library.bind(launch_kernel, "cuLaunchKernelEx");
  library.bind(pointer_attributes, "cuPointerGetAttributes");
  library.bind(create_pool, "cuMemPoolCreate");
  library.bind(set_pool_attribute, "cuMemPoolSetAttribute");
  library.bind(allocate, "cuMemAllocAsync");
  library.bind(allocate_from_pool, "cuMemAllocFromPoolAsync");
  library.bind(fill_bytes, "cuMemsetD8Async");
  library.bind(copy_to_device, "cuMemcpyHtoDAsync_v2");
  library.bind(copy_to_host, "cuMemcpyDtoHAsync_v2");
  library.bind(copy, "cuMemcpyAsync");
  library.bind(copy_rows, "cuMemcpy2DAsync_v2");
  library.bind(release, "cuMemFreeAsync");
  library.bind(allocate_now, "cuMemAlloc_v2");
  library.bind(release_now, "cuMemFree_v2");
}

// The first two date from CUDA 12.4, and the last from 12.5.
void cuda_driver::bind_green_contexts() {
  library.bind_if_present(context_resource, "cuCtxGetDevResource");
  library.bind_if_present(context_from_green, "cuCtxFromGreenCtx");
  library.bind_if_present(stream_contexts, "cuStreamGetCtx_v2");
}

void cuda_driver::describe_devices() {
  cu::result (*initialize)(unsigned flags) = nullptr;
  cu::result (*count_devices)(int*) = nullptr;
  cu::result (*device_attribute)(int* value, int attribute, cu::device) = nullptr;
  library.bind(initialize, "cuInit");
  library.bind(count_devices, "cuDeviceGetCount");
  library.bind(device_attribute, "cuDeviceGetAttribute");

  if (const cu::result outcome = initialize(0); outcome != cu::success) {
    fail(error_code::unavailable, "there is no GPU to use: the driver reports ", explain(*this, outcome));
  }
  int count = 0;
  check(count_devices(&count), "count the devices");
  if (count <= 0) fail(error_code::unavailable, "there is no GPU to use: the driver lists none");

  for (cu::device device = 0; device < std::min(count, max_devices); ++device) {
    const auto attribute = [&](int which) {
      int value = 0;
      check(device_attribute(&value, which, device), "describe the device");
      return value;
    };
    devices.push_back({.architecture = attribute(cu::device_major) * 10 + attribute(cu::device_minor),
                       .multiprocessors = attribute(cu::device_multiprocessors),
                       .max_shared_bytes = attribute(cu::device_max_shared_bytes_opt_in),
                       .reads_pageable_memory = attribute(cu::device_pageable_memory_access) != 0,
                       .has_pools = attribute(cu::device_has_pools) != 0});
  }
}

std::size_t cuda_driver::index_of(cu::device device) const {
  if (device < 0 || device >= std::ssize(devices)) {
    fail(error_code::unsupported, "only the first ", max_devices, " devices can be used");
  }
  return static_cast<std::size_t>(device);
}

const device_facts& cuda_driver::facts(cu::device device) const {
  const device_facts& found = devices[index_of(device)];
  if (found.architecture < oldest_architecture) {
    fail(error_code::unavailable, "GPU ", device, " is too old: it is sm_", found.architecture,
         ", and Lanefold needs sm_", oldest_architecture, " (Turing) or later");
  }
  return found;
}

int cuda_driver::kernel_attribute(int attribute, cu::kernel kernel, cu::device device) const {
  int value = 0;
  check(get_kernel_attribute(&value, attribute, kernel, device), "describe the kernel");
  return value;
}

void cuda_driver::fail_with(cu::result outcome, const char* action) const {
  fail(code_of(outcome), "CUDA could not ", action, ": ", explain(*this, outcome));
}

const cuda_driver& driver() {
  // Never destroyed: plans may still run while the process exits.
  static std::atomic<const cuda_driver*> loaded{nullptr};
  static std::mutex mutex;
  if (const cuda_driver* ready = loaded.load(std::memory_order_acquire)) return *ready;

  const fork_safe_lock lock(mutex);
  if (loaded == nullptr) loaded = new cuda_driver(open_driver());
  return *loaded;
}

}  // namespace lanefold::runtime
