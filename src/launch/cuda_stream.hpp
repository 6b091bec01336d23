// A caller's stream, made ready for one call.
#pragma once

#include <cstdint>

#include <lanefold/backends/allocator.hpp>

#include "launch/cuda_context.hpp"

namespace lanefold::runtime {

// While it lives, the stream's context is current. It is also the `Stream` of detail::stream_scratch.
class cuda_stream {
 public:
  cuda_stream(const cuda_driver& api, void* handle, const allocator& memory = {});

  [[nodiscard]] const allocator& memory() const { return memory_; }
  [[nodiscard]] cu::stream handle() const { return handle_; }
  [[nodiscard]] cu::device device() const { return device_; }

  // The stream's context or, if that is a green one, the primary context whose modules and memory it shares.
  [[nodiscard]] cu::context full_context() const;
  // Those that the stream's work may use.
  [[nodiscard]] int multiprocessors() const;

  [[nodiscard]] bool is_capturing() const { return is_capturing_; }
  [[nodiscard]] std::uint64_t id() const;
  [[nodiscard]] std::uint64_t context_id() const;
  [[nodiscard]] void* allocate(std::uint64_t bytes) const;
  void clear(void* memory, std::uint64_t bytes) const;
  void copy(void* to, const void* from, std::uint64_t bytes) const;
  void copy_rows(void* to, const void* from, std::uint64_t bytes, std::uint64_t rows,
                 std::uint64_t pitch) const;
  void release(void* memory) const;
  void read(void* to, const void* from, std::uint64_t bytes) const;

 private:
  [[nodiscard]] bool is_default() const;
  [[nodiscard]] cu::context own_context() const;

  const cuda_driver& api_;
  cu::stream handle_;
  allocator memory_;
  relaxed_capture relaxed_;
  context_loan loan_;
  cu::device device_ = 0;
  bool is_capturing_ = false;
};

}  // namespace lanefold::runtime
