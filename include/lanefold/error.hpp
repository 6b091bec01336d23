// The one exception that the library throws.
#pragma once

#include <stdexcept>
#include <string>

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
};

class error : public std::runtime_error {
 public:
  error(error_code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] error_code code() const noexcept { return code_; }

 private:
  error_code code_;
};

}  // namespace lanefold
