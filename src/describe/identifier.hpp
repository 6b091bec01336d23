// Names of types and fields are data, yet they are pasted into source. These checks keep them data.
#pragma once

#include <string>
#include <string_view>

namespace lanefold::runtime {

constexpr bool is_identifier_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

constexpr bool is_file_name_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= ' ' && byte != 0x7F && byte != 0xFF && c != '"' && c != '\\';
}

// Keeps a message on one line and in ASCII whatever the name holds.
std::string printable(std::string_view name);

// Each returns a copy of the name, or refuse it.
std::string checked_field_name(const char* name);
std::string checked_type_name(const char* name);
std::string checked_callee_name(const char* name);
// What a #line directive can quote.
std::string checked_file_name(std::string_view name);

}  // namespace lanefold::runtime
