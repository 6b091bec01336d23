// Collects generated source, and keeps the compiler's line numbers true around the user's text.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace lanefold::runtime {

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

class source_writer {
 public:
  template <class... Parts>
  void line(const Parts&... parts) {
    append(concatenate(parts..., "\n"));
  }

  // Messages about `text` will name `file`, and count its lines from `first_line`.
  void user_text(std::string_view text, std::string_view file, std::size_t first_line = 1);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void append(std::string_view text);

  std::string text_;
  std::size_t line_count_ = 0;
};

}  // namespace lanefold::runtime
