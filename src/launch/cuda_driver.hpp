// The CUDA driver, loaded on first use. The declarations follow cuda.h, which a build need not have.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "system/shared_library.hpp"

namespace lanefold::runtime {
namespace cu {

using result = int;
using device = int;
using address = unsigned long long;
using context = struct opaque_context*;
using stream = struct opaque_stream*;
using library = struct opaque_library*;
using kernel = struct opaque_kernel*;
using function = struct opaque_function*;
using pool = struct opaque_pool*;
using event = struct opaque_event*;
using graph = struct opaque_graph*;
using user_object = struct opaque_user_object*;
using green_context = struct opaque_green_context*;

inline constexpr result success = 0;
inline constexpr result not_found = 500;

inline constexpr int device_multiprocessors = 16;
inline constexpr int device_major = 75;
inline constexpr int device_minor = 76;
inline constexpr int device_pageable_memory_access = 88;
inline constexpr int device_max_shared_bytes_opt_in = 97;
inline constexpr int device_has_pools = 115;
inline constexpr int kernel_max_threads = 0;
inline constexpr int kernel_static_shared_bytes = 1;
inline constexpr int kernel_max_dynamic_shared_bytes = 8;
inline constexpr int pointer_memory_type = 2;
inline constexpr int pool_release_threshold = 4;
inline constexpr int not_capturing = 0;
inline constexpr int capture_is_active = 1;
inline constexpr int relaxed_capture_mode = 2;
inline constexpr unsigned non_blocking_stream = 1;
inline constexpr unsigned event_without_timing = 2;
inline constexpr unsigned user_object_without_sync = 1;
inline constexpr int multiprocessor_resource = 1;
inline constexpr std::uintptr_t per_thread_stream = 2;  // The last default one, after null and legacy.

struct device_resource {
  int type = 0;
  std::array<unsigned char, 92> internal{};
  unsigned multiprocessors = 0;
  std::array<std::uint64_t, 16> unused{};
};

struct pool_properties {
  int allocation_type = 1;  // Pinned.
  int handle_types = 0;
  int location_type = 1;  // A device.
  device location = 0;
  std::array<std::uint64_t, 9> unused{};
};

struct pitched_memory {
  std::size_t x = 0;
  std::size_t y = 0;
  int memory_type = 4;  // Unified.
  const void* host = nullptr;
  address first = 0;
  void* array = nullptr;
  std::size_t pitch = 0;
};

struct row_copy {
  pitched_memory from;
  pitched_memory to;
  std::size_t row_bytes;
  std::size_t rows;
};

inline constexpr int cooperative_launch = 2;
inline constexpr int programmatic_stream_serialization = 6;

struct launch_attribute {
  int id = 0;
  alignas(8) std::array<int, 16> value{};
};

struct launch_config {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  cu::stream stream;
  launch_attribute* attributes;
  unsigned attribute_count;
};

}  // namespace cu

inline constexpr int max_devices = 64;
inline constexpr int oldest_architecture = 75;  // Turing, the oldest that CUDA 13 compiles for.

struct device_facts {
  int architecture = 0;  // The compute capability times ten.
  int multiprocessors = 0;
  int max_shared_bytes = 0;
  bool reads_pageable_memory = false;
  bool has_pools = false;
};

struct cuda_driver {
  explicit cuda_driver(shared_library loaded);

  // Throws the error that `outcome` stands for. `action` completes "cannot ...".
  void check(cu::result outcome, const char* action) const {
    if (outcome != cu::success) fail_with(outcome, action);
  }
  [[noreturn]] void fail_with(cu::result outcome, const char* action) const;

  [[nodiscard]] std::size_t index_of(cu::device device) const;
  // Throws `unavailable` for a device that is too old. The machine's other devices stay usable.
  [[nodiscard]] const device_facts& facts(cu::device device) const;
  [[nodiscard]] int kernel_attribute(int attribute, cu::kernel kernel, cu::device device) const;

  shared_library library;
  std::vector<device_facts> devices;  // By ordinal, which is also the driver's handle. Never empty.

  cu::result (*error_string)(cu::result, const char**) = nullptr;

  cu::result (*get_current_context)(cu::context*) = nullptr;
  cu::result (*set_current_context)(cu::context) = nullptr;
  cu::result (*current_device)(cu::device*) = nullptr;
  cu::result (*retain_primary_context)(cu::context*, cu::device) = nullptr;
  cu::result (*create_stream)(cu::stream*, unsigned flags) = nullptr;
  cu::result (*destroy_stream)(cu::stream) = nullptr;
  cu::result (*stream_context)(cu::stream, cu::context*) = nullptr;
  cu::result (*stream_capture_status)(cu::stream, int*) = nullptr;
  cu::result (*stream_id)(cu::stream, unsigned long long*) = nullptr;
  cu::result (*synchronize_stream)(cu::stream) = nullptr;
  cu::result (*context_id)(cu::context, unsigned long long*) = nullptr;

  // These three are null in a driver from before green contexts.
  cu::result (*stream_contexts)(cu::stream, cu::context*, cu::green_context*) = nullptr;
  cu::result (*context_from_green)(cu::context*, cu::green_context) = nullptr;
  cu::result (*context_resource)(cu::context, cu::device_resource*, int type) = nullptr;

  cu::result (*create_event)(cu::event*, unsigned flags) = nullptr;
  cu::result (*record_event)(cu::event, cu::stream) = nullptr;
  cu::result (*query_event)(cu::event) = nullptr;
  cu::result (*synchronize_event)(cu::event) = nullptr;
  cu::result (*destroy_event)(cu::event) = nullptr;

  cu::result (*exchange_capture_mode)(int*) = nullptr;
  cu::result (*stream_capture_info)(cu::stream, int* status, std::uint64_t* id, cu::graph*, void* nodes,
                                    std::size_t* node_count) = nullptr;
  cu::result (*create_user_object)(cu::user_object*, void* data, void (*destroy)(void*), unsigned references,
                                   unsigned flags) = nullptr;
  cu::result (*release_user_object)(cu::user_object, unsigned references) = nullptr;
  cu::result (*retain_in_graph)(cu::graph, cu::user_object, unsigned references, unsigned flags) = nullptr;

  cu::result (*load_library)(cu::library*, const void* image, int* jit_options, void** jit_values,
                             unsigned jit_option_count, int* options, void** values,
                             unsigned option_count) = nullptr;
  cu::result (*unload_library)(cu::library) = nullptr;
  cu::result (*get_module)(void**, cu::library) = nullptr;
  cu::result (*get_variable)(cu::address*, std::size_t*, cu::library, const char* name) = nullptr;
  cu::result (*get_kernel)(cu::kernel*, cu::library, const char* name) = nullptr;
  cu::result (*get_function)(cu::function*, cu::kernel) = nullptr;
  cu::result (*get_kernel_attribute)(int* value, int attribute, cu::kernel, cu::device) = nullptr;
  cu::result (*set_kernel_attribute)(int attribute, int value, cu::kernel, cu::device) = nullptr;
  cu::result (*blocks_per_multiprocessor)(int*, cu::function, int threads,
                                          std::size_t shared_bytes) = nullptr;
  cu::result (*launch_kernel)(const cu::launch_config*, cu::kernel, void** parameters,
                              void** extra) = nullptr;

  cu::result (*pointer_attributes)(unsigned count, int* attributes, void** values, cu::address) = nullptr;
  cu::result (*create_pool)(cu::pool*, const cu::pool_properties*) = nullptr;
  cu::result (*set_pool_attribute)(cu::pool, int attribute, void* value) = nullptr;
  cu::result (*allocate)(cu::address*, std::size_t, cu::stream) = nullptr;
  cu::result (*allocate_from_pool)(cu::address*, std::size_t, cu::pool, cu::stream) = nullptr;
  cu::result (*fill_bytes)(cu::address, unsigned char, std::size_t, cu::stream) = nullptr;
  cu::result (*copy_to_device)(cu::address, const void*, std::size_t, cu::stream) = nullptr;
  cu::result (*copy_to_host)(void*, cu::address, std::size_t, cu::stream) = nullptr;
  cu::result (*copy)(cu::address to, cu::address from, std::size_t, cu::stream) = nullptr;
  cu::result (*copy_rows)(const cu::row_copy*, cu::stream) = nullptr;
  cu::result (*release)(cu::address, cu::stream) = nullptr;
  cu::result (*allocate_now)(cu::address*, std::size_t) = nullptr;
  cu::result (*release_now)(cu::address) = nullptr;

 private:
  void bind_functions();
  void bind_green_contexts();
  void describe_devices();
};

// Throws `unavailable` unless there is a driver and a GPU, and tries again at the next call.
const cuda_driver& driver();

}  // namespace lanefold::runtime
