// Throws with a message made of parts, so that a check reads as one statement and costs nothing until
// it fails.
#pragma once

#include <sstream>

#include <lanefold/core/error.hpp>

namespace lanefold::runtime {

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(error_code code, const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw error(code, message.str());
}

// The caller's mistake.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(error_code::invalid, parts...);
}

}  // namespace lanefold::runtime
