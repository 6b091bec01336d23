// The callbacks of linked code: what they are given, and how their exceptions cross the C ABI.
#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <lanefold.h>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/library.hpp>

namespace lanefold::jit {

// A plan's code, as loaded on one device or on the host. Valid during a callback only. A `name` is that of a
// __device__ or __constant__ variable of the global namespace.
class loaded_module {
 public:
  explicit loaded_module(lf_module* handle) noexcept : handle_(handle) {}

  // Copies begin at the variable's start, and are done on return.
  void write_bytes(const std::string& name, const void* data, std::size_t bytes) const {
    check(lf_module_write(handle_, detail::c_string(name), data, bytes));
  }

  void read_bytes(const std::string& name, void* data, std::size_t bytes) const {
    check(lf_module_read(handle_, detail::c_string(name), data, bytes));
  }

  // For a number, a struct or an array of fixed size.
  template <class Value>
  void write(const std::string& name, const Value& value) const {
    static_assert(std::is_trivially_copyable_v<Value>, "a variable is written as bytes: use write_bytes");
    write_bytes(name, std::addressof(value), sizeof(Value));
  }

  template <class Value>
  [[nodiscard]] Value read(const std::string& name) const {
    static_assert(std::is_trivially_copyable_v<Value>, "a variable is read as bytes: use read_bytes");
    Value value{};
    read_bytes(name, std::addressof(value), sizeof(Value));
    return value;
  }

  // Where the variable lies: on CUDA, in device memory.
  [[nodiscard]] std::span<std::byte> variable(const std::string& name) const {
    void* address = nullptr;
    std::size_t bytes = 0;
    check(lf_module_variable(handle_, detail::c_string(name), &address, &bytes));
    return {static_cast<std::byte*>(address), bytes};
  }

  // The CUmodule, whose context is current. Null on the other back ends.
  [[nodiscard]] void* native_handle() const noexcept { return lf_module_handle(handle_); }

  [[nodiscard]] lf_module* get() const noexcept { return handle_; }

 private:
  lf_module* handle_;
};

using module_callback = std::function<void(const loaded_module&)>;

namespace detail {

// The user data of linked code. It keeps itself from each set-up to its tear-down, which a graph can put off
// until after the plan has gone.
class callbacks : public std::enable_shared_from_this<callbacks> {
 public:
  callbacks(module_callback set_up, module_callback tear_down)
      : set_up_(std::move(set_up)), tear_down_(std::move(tear_down)) {}

  [[nodiscard]] bool empty() const noexcept { return !set_up_ && !tear_down_; }

  void set_up(const loaded_module& module) {
    if (set_up_) set_up_(module);
    const std::scoped_lock lock(mutex_);
    holds_.push_back(shared_from_this());
  }

  void tear_down(const loaded_module& module) {
    const std::shared_ptr<callbacks> hold = take_hold();
    if (tear_down_) tear_down_(module);
  }

 private:
  std::shared_ptr<callbacks> take_hold() {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<callbacks> hold = std::move(holds_.back());
    holds_.pop_back();
    return hold;
  }

  module_callback set_up_;
  module_callback tear_down_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<callbacks>> holds_;
};

// What a set-up threw, while the C ABI unwinds to the call that ran it.
inline thread_local std::exception_ptr set_up_failure;

inline lf_status run_set_up(lf_module* module, void* user_data) noexcept {
  try {
    static_cast<callbacks*>(user_data)->set_up(loaded_module(module));
    return LF_OK;
  } catch (...) {
    set_up_failure = std::current_exception();
    return LF_LINK_FAILED;
  }
}

inline void run_tear_down(lf_module* module, void* user_data) noexcept {
  try {
    static_cast<callbacks*>(user_data)->tear_down(loaded_module(module));
  } catch (...) {  // NOLINT(bugprone-empty-catch): a plan's destructor has nobody to tell.
  }
}

// Makes and checks a call of the C ABI that may load a module.
template <class Call>
void check_loading(const Call& call) {
  set_up_failure = nullptr;
  const lf_status status = call();
  if (status != LF_OK && set_up_failure) std::rethrow_exception(std::exchange(set_up_failure, nullptr));
  check(status);
}

}  // namespace detail
}  // namespace lanefold::jit
