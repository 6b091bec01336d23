// The caller's allocator, as a host loop sees it.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

class host_heap {
 public:
  // It throws where it fails, which code that is compiled at run time could not word.
  [[nodiscard]] virtual void* allocate(uint64 bytes) const = 0;
  virtual void release(void* memory, uint64 bytes) const = 0;

 protected:
  ~host_heap() = default;
};

// That of the call which this thread is making, or null. The team's other threads have none, so an allocator
// need not be safe for threads.
inline thread_local const host_heap* current_heap = nullptr;

class heap_scope {
 public:
  explicit heap_scope(const host_heap* inner) : outer_(current_heap) { current_heap = inner; }
  heap_scope(const heap_scope&) = delete;
  heap_scope& operator=(const heap_scope&) = delete;
  ~heap_scope() { current_heap = outer_; }

 private:
  const host_heap* outer_;
};

}  // namespace lanefold::detail
