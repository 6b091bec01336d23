// Lets the caller of a long host or simulator call stop it.
#pragma once

#include <lanefold/core/error.hpp>

namespace lanefold::detail {

struct interruption {
  int (*should_stop)(void* user_data) = nullptr;
  void* user_data = nullptr;

  [[nodiscard]] bool is_possible() const { return should_stop != nullptr; }

  void throw_if_asked() const {
    if (is_possible() && should_stop(user_data) != 0)
      throw_error(error_code::interrupted, {"the call was interrupted"});
  }
};

// This belongs to the call that this thread is making. Only that thread asks, and on its own stack.
inline thread_local interruption current_interruption;

class interruption_scope {
 public:
  explicit interruption_scope(const interruption& inner) : outer_(current_interruption) {
    current_interruption = inner;
  }
  interruption_scope(const interruption_scope&) = delete;
  interruption_scope& operator=(const interruption_scope&) = delete;
  ~interruption_scope() { current_interruption = outer_; }

 private:
  interruption outer_;
};

}  // namespace lanefold::detail
