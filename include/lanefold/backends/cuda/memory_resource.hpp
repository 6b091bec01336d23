// A stream-ordered memory resource of libcu++ or RMM as an allocator. It needs neither's headers.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include <lanefold/backends/allocator.hpp>

namespace lanefold::detail {

// Before CCCL 3.1 the stream came last, and the names without the suffix took none.
template <class Resource>
concept has_async_names = requires(Resource& resource, cudaStream_t stream, std::size_t bytes) {
  resource.allocate_async(bytes, bytes, stream);
};

template <class Resource>
concept takes_stream_first = requires(Resource& resource, cudaStream_t stream, std::size_t bytes) {
  resource.allocate(stream, bytes, bytes);
};

template <class Resource>
concept memory_resource = takes_stream_first<Resource> || has_async_names<Resource>;

template <class Resource>
struct resource_functions {
  static void* allocate(void* context, std::size_t bytes, void* handle) {
    auto& resource = *static_cast<Resource*>(context);
    auto* const stream = static_cast<cudaStream_t>(handle);
    if constexpr (takes_stream_first<Resource>) {
      return resource.allocate(stream, bytes, std::size_t{scratch_alignment});
    } else {
      return resource.allocate_async(bytes, std::size_t{scratch_alignment}, stream);
    }
  }

  static void deallocate(void* context, void* memory, std::size_t bytes, void* handle) {
    auto& resource = *static_cast<Resource*>(context);
    auto* const stream = static_cast<cudaStream_t>(handle);
    if constexpr (takes_stream_first<Resource>) {
      resource.deallocate(stream, memory, bytes, std::size_t{scratch_alignment});
    } else {
      resource.deallocate_async(memory, bytes, std::size_t{scratch_alignment}, stream);
    }
  }
};

inline allocator as_allocator(const allocator& functions) { return functions; }

// The allocator refers to the resource, so this takes no temporary.
template <memory_resource Resource>
allocator as_allocator(Resource& resource) {
  return {resource_functions<Resource>::allocate, resource_functions<Resource>::deallocate,
          const_cast<void*>(static_cast<const void*>(&resource))};
}

}  // namespace lanefold::detail
