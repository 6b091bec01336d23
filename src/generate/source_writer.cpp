#include "generate/source_writer.hpp"

#include <algorithm>

namespace lanefold::runtime {

void source_writer::user_text(std::string_view text, std::string_view file, std::size_t first_line) {
  if (text.empty()) return;
  line("#line ", first_line, " \"", file, "\"");
  append(text);
  if (!text.ends_with('\n')) line();
  line("#line ", line_count_ + 2, " \"generated\"");
}

void source_writer::append(std::string_view text) {
  text_ += text;
  line_count_ += static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

}  // namespace lanefold::runtime
