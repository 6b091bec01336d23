// The host's memory, behind the interface of a CUDA stream. Its work is done at once.
#pragma once

#include <lanefold/algorithms/framework/host_buffer.hpp>
#include <lanefold/backends/allocator.hpp>

namespace lanefold::detail {

// It is the `Stream` of stream_memory and stand_in.
class cpu_stream {
 public:
  explicit cpu_stream(const allocator& memory) : memory_(memory) {}

  [[nodiscard]] const allocator& memory() const { return memory_; }
  [[nodiscard]] static void* handle() { return nullptr; }
  [[nodiscard]] static bool is_capturing() { return false; }
  [[nodiscard]] static void* allocate(uint64 bytes) { return allocate_host_bytes(bytes); }
  static void release(void* memory) { delete[] static_cast<uint8*>(memory); }

  static void copy(void* to, const void* from, uint64 bytes) { __builtin_memcpy(to, from, bytes); }

  static void copy_rows(void* to, const void* from, uint64 bytes, uint64 rows, uint64 pitch) {
    for (uint64 offset = 0; offset < rows * pitch; offset += pitch)
      copy(static_cast<uint8*>(to) + offset, static_cast<const uint8*>(from) + offset, bytes);
  }

 private:
  allocator memory_;
};

}  // namespace lanefold::detail
