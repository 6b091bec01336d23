// Lets a call write to temporary memory, from which its output then gets the results.
#pragma once

#include <lanefold/algorithms/framework/host_buffer.hpp>
#include <lanefold/calls/dispatch.hpp>

namespace lanefold::detail {

// Calls write(T*). This is for the back ends that work on host memory.
template <class Backend, class T, class Write>
void write_indirectly(const Backend& backend, T* out, int64 count, const Write& write) {
  const allocator_heap heap(backend.memory());
  const heap_scope scope(heap.if_given());
  const host_buffer<T> results(count);
  write(results.data());
  __builtin_memcpy(static_cast<void*>(out), results.data(), static_cast<uint64>(count) * sizeof(T));
}

#if defined(__CUDACC__)
template <class T, class Write>
void write_indirectly(const cuda_backend& backend, T* out, int64 count, const Write& write) {
  const runtime_stream stream = stream_of(backend);
  const uint64 bytes = static_cast<uint64>(count) * sizeof(T);
  const stream_memory memory(stream, bytes + alignof(T));
  auto* const results = static_cast<uint8*>(memory.data()) + -address_of(memory.data()) % alignof(T);
  write(reinterpret_cast<T*>(results));
  const relaxed_capture relaxed;
  check_cuda(cudaMemcpyAsync(out, results, bytes, cudaMemcpyDefault, stream.handle()), "copy the results");
}
#endif

}  // namespace lanefold::detail
