// A caller's stream, made ready for one call.
#pragma once

#include <cstdint>
#include <optional>

#include "launch/cuda_driver.hpp"

namespace lanefold::runtime {

// Null if this thread has none.
cu::context current_context(const cuda_driver& api);

// The device of this thread's current context, if it has one.
std::optional<cu::device> current_device(const cuda_driver& api);

// While it lives, the stream's context is current. It is also the `Stream` of detail::stream_scratch.
class cuda_stream {
 public:
  cuda_stream(const cuda_driver& api, void* handle);

  [[nodiscard]] cu::stream handle() const { return handle_; }
  [[nodiscard]] cu::device device() const { return device_; }

  [[nodiscard]] bool is_capturing() const { return is_capturing_; }
  [[nodiscard]] std::uint64_t id() const;
  [[nodiscard]] void* allocate(std::uint64_t bytes) const;
  void clear(void* memory, std::uint64_t bytes) const;
  void release(void* memory) const;
  void read(void* to, const void* from, std::uint64_t bytes) const;

 private:
  // Puts the thread's own context back, if another was borrowed.
  struct context_loan {
    explicit context_loan(const cuda_driver& driver) : api(driver) {}
    context_loan(const context_loan&) = delete;
    context_loan& operator=(const context_loan&) = delete;
    ~context_loan();

    void borrow(cu::context wanted, cu::context current);

    const cuda_driver& api;
    std::optional<cu::context> previous;
  };

  [[nodiscard]] bool is_default() const;
  void provide_context();

  const cuda_driver& api_;
  cu::stream handle_;
  context_loan loan_;
  cu::device device_ = 0;
  bool is_capturing_ = false;
};

}  // namespace lanefold::runtime
