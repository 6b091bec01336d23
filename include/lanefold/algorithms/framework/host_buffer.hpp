// Temporary memory for a host loop. Code that is compiled at run time includes no standard header, so it
// cannot use a vector.
#pragma once

#include <lanefold/algorithms/framework/host_heap.hpp>
#include <lanefold/core/integers.hpp>

#if !defined(LANEFOLD_JIT)
#include <new>

#include <lanefold/core/error.hpp>
#endif

namespace lanefold::detail {

inline uint8* allocate_host_bytes(uint64 count) {
#if defined(LANEFOLD_JIT)
  return new uint8[count];  // The C ABI reports what this throws.
#else
  auto* bytes = new (std::nothrow) uint8[count];
  if (bytes == nullptr)
    throw_error(error_code::out_of_memory, {"cannot allocate ", count, " bytes on the host"});
  return bytes;
#endif
}

// A buffer's items start uninitialised.
template <class T>
class host_buffer {
 public:
  // A size that would wrap asks for more than there can be, and fails as any other such request does.
  explicit host_buffer(int64 count)
      : size_(smaller<uint64>(count, most_bytes / sizeof(T)) * sizeof(T) + alignof(T)),
        bytes_(heap_ != nullptr ? static_cast<uint8*>(heap_->allocate(size_)) : allocate_host_bytes(size_)),
        items_(reinterpret_cast<T*>(bytes_ + -address_of(bytes_) % alignof(T))) {}

  host_buffer(const host_buffer&) = delete;
  host_buffer& operator=(const host_buffer&) = delete;
  ~host_buffer() {
    if (heap_ != nullptr) {
      heap_->release(bytes_, size_);
    } else {
      delete[] bytes_;
    }
  }

  [[nodiscard]] T* data() const { return items_; }

 private:
  static constexpr uint64 most_bytes = uint64{1} << 62;

  const host_heap* heap_ = current_heap;
  uint64 size_;
  uint8* bytes_;
  T* items_;
};

}  // namespace lanefold::detail
