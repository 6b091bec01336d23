// Memory that a back end can reach, through which items pass on their way to and from MPI.
#pragma once

#include <cstddef>
#include <cstring>

#include <lanefold/algorithms/framework/host_buffer.hpp>
#include <lanefold/backends/allocator.hpp>
#include <lanefold/calls/mistakes.hpp>
#include <lanefold/interop/mpi/protocol/link.hpp>

#if defined(__CUDACC__)
#include <lanefold/backends/cuda.hpp>
#endif

namespace lanefold::detail {

// For back ends that work on host memory, and are done when they return.
template <class Backend>
class staging {
 public:
  staging(const Backend& backend, std::size_t bytes) : heap_(backend.memory()), memory_(allocate(bytes)) {}

  [[nodiscard]] void* data() const { return memory_.data(); }
  void write(const void* from, std::size_t bytes) const { std::memcpy(data(), from, bytes); }
  void read(void* to, std::size_t bytes) const { std::memcpy(to, data(), bytes); }
  void wait() const {}

 private:
  struct alignas(max_item_alignment) aligned_block {};

  [[nodiscard]] host_buffer<aligned_block> allocate(std::size_t bytes) const {
    const heap_scope scope(heap_.if_given());
    return host_buffer<aligned_block>(static_cast<int64>(divide_up(bytes, sizeof(aligned_block))));
  }

  allocator_heap heap_;
  host_buffer<aligned_block> memory_;
};

#if defined(__CUDACC__)

template <>
class staging<cuda_backend> {
 public:
  staging(const cuda_backend& backend, std::size_t bytes)
      : stream_(stream_to_wait_for(backend, "a call across ranks")), memory_(stream_, bytes) {}

  [[nodiscard]] void* data() const { return memory_.data(); }

  // CUDA has taken its copy of pageable memory by the time it returns.
  void write(const void* from, std::size_t bytes) const {
    check_cuda(cudaMemcpyAsync(data(), from, bytes, cudaMemcpyHostToDevice, stream_.handle()),
               "copy items to the GPU");
  }

  void read(void* to, std::size_t bytes) const {
    check_cuda(cudaMemcpyAsync(to, data(), bytes, cudaMemcpyDeviceToHost, stream_.handle()),
               "copy items from the GPU");
    wait();
  }

  void wait() const { check_cuda(cudaStreamSynchronize(stream_.handle()), "finish this rank's work"); }

 private:
  relaxed_capture relaxed_;
  runtime_stream stream_;
  stream_memory<runtime_stream> memory_;
};

#endif

template <class Backend, class T>
class staged_array {
 public:
  // A size that would wrap asks for more than there can be, and fails as any other such request does.
  staged_array(const Backend& backend, int64 count)
      : size_(count),
        memory_(backend, clamped<uint64>(count, 1, (uint64{1} << 62) / sizeof(T)) * sizeof(T)) {}

  staged_array(const Backend& backend, const message& items)
      : staged_array(backend, static_cast<int64>(items.size() / sizeof(T))) {
    memory_.write(items.data(), items.size());
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.data()); }
  [[nodiscard]] int64 size() const { return size_; }

  // These two wait for the back end.
  [[nodiscard]] message read(int64 count) const {
    message items(static_cast<std::size_t>(count) * sizeof(T), '\0');
    memory_.read(items.data(), items.size());
    return items;
  }
  void wait() const { memory_.wait(); }

 private:
  int64 size_;
  staging<Backend> memory_;
};

}  // namespace lanefold::detail
