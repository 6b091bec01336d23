// Where a back end gets its scratch, if the caller has a say. docs/memory.md states the rules.
#pragma once

#include <cstddef>

#include <lanefold/algorithms/framework/host_heap.hpp>
#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/core/error.hpp>

namespace lanefold {

// Both functions work in the order of `stream`, which is a cudaStream_t, or null on the CPU. `allocate` may
// give any alignment. It fails by throwing, or by giving null.
struct allocator {
  void* (*allocate)(void* context, std::size_t bytes, void* stream) = nullptr;
  void (*deallocate)(void* context, void* memory, std::size_t bytes, void* stream) = nullptr;
  void* context = nullptr;
};

namespace detail {

inline bool is_given(const allocator& source) {
  if ((source.allocate == nullptr) != (source.deallocate == nullptr))
    refuse({"an allocator needs both of its functions"});
  return source.allocate != nullptr;
}

inline void* allocate_from(const allocator& source, uint64 bytes, void* stream) {
  void* const memory = source.allocate(source.context, bytes, stream);
  if (memory == nullptr) throw_error(error_code::out_of_memory, {"the allocator has no ", bytes, " bytes"});
  return memory;
}

// Aligned scratch. It is null without an allocator, and for no bytes.
class allocation {
 public:
  allocation(const allocator& source, uint64 bytes, void* stream)
      : source_(source),
        bytes_(is_given(source) ? with_alignment_slack(bytes) : 0),
        stream_(stream),
        memory_(bytes_ > 0 ? allocate_from(source, bytes_, stream) : nullptr) {}
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  ~allocation() {
    if (memory_ != nullptr) source_.deallocate(source_.context, memory_, bytes_, stream_);
  }

  [[nodiscard]] void* data() const {
    return static_cast<uint8*>(memory_) + -address_of(memory_) % scratch_alignment;
  }

 private:
  allocator source_;
  uint64 bytes_;
  void* stream_;
  void* memory_;
};

class allocator_heap final : public host_heap {
 public:
  explicit allocator_heap(const allocator& source) : source_(source) {}

  [[nodiscard]] const host_heap* if_given() const { return is_given(source_) ? this : nullptr; }

  [[nodiscard]] void* allocate(uint64 bytes) const override { return allocate_from(source_, bytes, nullptr); }
  void release(void* memory, uint64 bytes) const override {
    source_.deallocate(source_.context, memory, bytes, nullptr);
  }

 private:
  allocator source_;
};

}  // namespace detail
}  // namespace lanefold
