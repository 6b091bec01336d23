// Tells, at the cost of a few calls of stat, whether the files behind a program have changed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compile/program.hpp"

namespace lanefold::runtime {

class input_watch {
 public:
  input_watch() = default;

  // Make it before the compile, so that an edit during the compile counts.
  explicit input_watch(const program& input);

  [[nodiscard]] bool sees_change() const;

 private:
  struct watched_file {
    std::string path;
    std::string stamp;  // Empty while there is no such file.
    // Only of a file so new that another edit could be given the same time.
    std::optional<std::string> contents;
  };

  std::vector<watched_file> files_;
  std::string search_variables_;
};

}  // namespace lanefold::runtime
