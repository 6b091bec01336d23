// Collects generated source, and keeps the compiler's line numbers true around the user's text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "text.hpp"

namespace lanefold::runtime {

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
