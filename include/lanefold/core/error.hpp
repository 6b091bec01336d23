// The one exception that the library throws.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace lanefold {

// The values are those of the C ABI's lf_status.
enum class error_code : int {
  invalid = 1,     // The call is wrong.
  unsupported,     // The call is beyond a stated limit, or beyond this release.
  unavailable,     // A GPU, library or compiler is missing.
  compile_failed,  // The message holds the compiler's log.
  link_failed,
  out_of_memory,
  device_failed,  // The GPU or the simulator reported a fault.
  incompatible,   // Compiled code does not suit this device or release.
  internal,
  interrupted,  // The caller asked a running call to stop.
};

class error : public std::runtime_error {
 public:
  error(error_code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] error_code code() const noexcept { return code_; }

 private:
  error_code code_;
};

namespace detail {

// One piece of a message.
struct message_part {
  const char* text = nullptr;
  long long number = 0;

  message_part(const char* words) : text(words) {}
  template <class Integer>
    requires std::is_integral_v<Integer>
  message_part(Integer value) : number(static_cast<long long>(value)) {}
};

// This is out of line, since joining strings at every check would take most of a call's compile time.
[[noreturn, gnu::cold, gnu::noinline]] inline void throw_error(error_code code,
                                                               std::initializer_list<message_part> parts) {
  std::string message;
  for (const message_part& part : parts)
    message += part.text != nullptr ? part.text : std::to_string(part.number).c_str();
  throw error(code, message);
}

[[noreturn]] inline void refuse(std::initializer_list<message_part> reason) {
  throw_error(error_code::invalid, reason);
}

}  // namespace detail
}  // namespace lanefold
