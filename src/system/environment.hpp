#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace lanefold::runtime {

// An empty variable counts as unset.
inline std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the library never sets one.
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace lanefold::runtime
