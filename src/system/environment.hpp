#pragma once

#include <cstdlib>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace lanefold::runtime {

// An empty variable counts as unset.
inline std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the library never sets one.
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

// The parts of a list such as PATH, of which some may be empty.
inline std::vector<std::string> folders_in_variable(const char* name, const char* if_unset = "") {
  std::istringstream list(environment_variable(name).value_or(if_unset));
  std::vector<std::string> folders;
  for (std::string folder; std::getline(list, folder, ':');) folders.push_back(folder);
  return folders;
}

}  // namespace lanefold::runtime
