// Fibers that run one task after another, and a pool that keeps them from launch to launch.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <lanefold/backends/simulator/saved_registers.hpp>
#include <lanefold/core/error.hpp>

// Sanitizers must be told when the stack changes. The symbols are weak, and so null without a sanitizer,
// because a program may be sanitized while the library that holds this code is not.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-redundant-declaration)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack_save, const void* bottom,
                                                  std::size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack_save, const void** bottom_old,
                                                   std::size_t* size_old);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* addr, std::size_t size);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-redundant-declaration)

namespace lanefold::detail::simulation {

// A place where execution can be left and resumed. A plain one stands for the code that creates it.
class context {
 public:
  context() = default;
  context(const context&) = delete;
  context& operator=(const context&) = delete;
  ~context() = default;

  // Returns when some other context switches back.
  void switch_to(context& next) {
    if (&next == this) return;
    void* fake_stack = nullptr;
    next.resumed_by_ = this;
    if (__sanitizer_start_switch_fiber != nullptr) {
      __sanitizer_start_switch_fiber(&fake_stack, next.stack_bottom_, next.stack_bytes_);
    }
    if (__tsan_switch_to_fiber != nullptr) __tsan_switch_to_fiber(next.tsan_fiber_, 0);
    registers_.switch_to(next.registers_);
    finish_switch(fake_stack);
  }

 private:
  friend class fiber;

  // This is also how the bounds of the caller's own stack become known.
  void finish_switch(void* fake_stack) {
    if (__sanitizer_finish_switch_fiber == nullptr) return;
    __sanitizer_finish_switch_fiber(fake_stack, &resumed_by_->stack_bottom_, &resumed_by_->stack_bytes_);
  }

  saved_registers registers_;
  context* resumed_by_ = nullptr;
  const void* stack_bottom_ = nullptr;
  std::size_t stack_bytes_ = 0;
  void* tsan_fiber_ = __tsan_get_current_fiber != nullptr ? __tsan_get_current_fiber() : nullptr;
};

// A context with a stack of its own.
class fiber : public context {
 public:
  // A task must not throw. It returns the context to go on with.
  using task = context& (*)(void* argument);

  // Fibers with different `color` begin their stacks in different cache sets.
  explicit fiber(std::size_t color) : mapping_(map_stack()) {
    const std::span stack(mapping_ + guard_bytes, usable_bytes);
    stack_bottom_ = stack.data();
    stack_bytes_ = stack.size();
    if (__tsan_create_fiber != nullptr) tsan_fiber_ = __tsan_create_fiber(0);
    registers_.prepare(stack.first(usable_bytes - color % 64 * 320), &run_tasks, this);
  }

  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;

  ~fiber() {
    if (__tsan_destroy_fiber != nullptr) __tsan_destroy_fiber(tsan_fiber_);
    if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(stack_bottom_, usable_bytes);
    munmap(mapping_, guard_bytes + usable_bytes);
  }

  // The task begins at the next switch to this fiber.
  void assign(task next_task, void* argument) {
    task_ = next_task;
    argument_ = argument;
  }

  [[nodiscard]] bool is_in_task() const { return is_in_task_; }

 private:
  static constexpr std::size_t guard_bytes = std::size_t{64} << 10;  // A whole page on every platform.
  static constexpr std::size_t usable_bytes = std::size_t{512} << 10;

  static std::byte* map_stack() {
    constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    void* mapping = mmap(nullptr, guard_bytes + usable_bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (mapping != MAP_FAILED) {
      if (mprotect(mapping, guard_bytes, PROT_NONE) == 0) return static_cast<std::byte*>(mapping);
      munmap(mapping, guard_bytes + usable_bytes);
    }
    throw error(error_code::out_of_memory,
                "the simulator cannot map a stack for a thread; try fewer blocks in flight");
  }

  [[noreturn]] static void run_tasks(void* argument) {
    auto& self = *static_cast<fiber*>(argument);
    self.finish_switch(nullptr);
    while (true) {
      self.is_in_task_ = true;
      context& next = self.task_(self.argument_);
      self.is_in_task_ = false;
      self.switch_to(next);
    }
  }

  std::byte* mapping_;
  task task_ = nullptr;
  void* argument_ = nullptr;
  bool is_in_task_ = false;
};

// Fibers on loan from the calling host thread's pool.
class borrowed_fibers {
 public:
  explicit borrowed_fibers(std::size_t count) {
    fibers_.reserve(count);
    while (fibers_.size() < count && !pool().empty()) {
      fibers_.push_back(std::move(pool().back()));
      pool().pop_back();
    }
    while (fibers_.size() < count) fibers_.push_back(std::make_unique<fiber>(fibers_.size()));
    pool().reserve(pool().size() + count);
  }

  borrowed_fibers(const borrowed_fibers&) = delete;
  borrowed_fibers& operator=(const borrowed_fibers&) = delete;

  // A fiber that a fault left in mid-task is dropped as it stands: kernels hold nothing to release.
  ~borrowed_fibers() {
    for (auto& borrowed : fibers_) {
      if (!borrowed->is_in_task()) pool().push_back(std::move(borrowed));
    }
  }

  fiber& operator[](std::size_t index) { return *fibers_[index]; }

 private:
  static std::vector<std::unique_ptr<fiber>>& pool() {
    thread_local std::vector<std::unique_ptr<fiber>> idle;
    return idle;
  }

  std::vector<std::unique_ptr<fiber>> fibers_;
};

}  // namespace lanefold::detail::simulation
