// Searches and joins strings, for generated source and for messages.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace lanefold::runtime {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::string text;
  const auto append = [&](const auto& part) {
    if constexpr (requires { std::to_string(part); }) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

template <class Strings = std::initializer_list<std::string>>
std::string join(const Strings& strings, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& string : strings) {
    text.append(before).append(string);
    before = separator;
  }
  return text;
}

}  // namespace lanefold::runtime
