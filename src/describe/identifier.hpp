// Names of types and fields are data, yet they are pasted into source. These checks keep them data.
#pragma once

#include <string>
#include <string_view>

namespace lanefold::runtime {

constexpr bool is_identifier_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

// Each returns a copy of the name, or refuse it.
std::string checked_field_name(const char* name);
std::string checked_type_name(const char* name);
std::string checked_callee_name(const char* name);
// What a #line directive can quote.
std::string checked_file_name(std::string_view name);

}  // namespace lanefold::runtime
