// How source and compiler options name headers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanefold::runtime {

struct named_headers {
  std::vector<std::string> names;
  bool uses_macro = false;  // As in `#include NAME`.
};

// From #include, its relatives and __has_include, whether or not a condition or a comment hides them.
named_headers headers_named_in(std::string_view text);

struct sorted_options {
  std::vector<std::string> folders;         // Searched before those of the environment.
  std::vector<std::string> system_folders;  // Searched after them.
  std::vector<std::string> forced;          // Included before the first line.
  std::vector<std::string> others;
};

// Knows each spelling: -Ifolder, -I=folder, or -I and then folder.
sorted_options sort_options(const std::vector<std::string>& options);

}  // namespace lanefold::runtime
