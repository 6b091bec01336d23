// Reads a file's text, and tells its delimiter.
#pragma once

#include <algorithm>
#include <cstdint>
#include <istream>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace csv {

// Reads the chunk at `offset`, and gives its size. Throws for what is not 8-bit text, whose count would be
// wrong.
inline std::int64_t read_text(std::istream& file, std::span<char> chunk, std::int64_t offset) {
  using namespace std::string_view_literals;
  if (file.read(chunk.data(), std::ssize(chunk)).bad())
    throw std::runtime_error("it could not be read to its end");
  const std::string_view text(chunk.data(), file.gcount());
  const auto has_mark = [&](std::string_view mark) { return offset == 0 && text.starts_with(mark); };
  if (has_mark("\xFF\xFE\0\0"sv) || has_mark("\0\0\xFE\xFF"sv)) {
    throw std::runtime_error("it is UTF-32; convert it with `iconv -f UTF-32 -t UTF-8`");
  }
  if (has_mark("\xFF\xFE") || has_mark("\xFE\xFF")) {
    throw std::runtime_error("it is UTF-16; save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`");
  }
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    throw std::runtime_error(
        "byte " + std::to_string(offset + at) +
        " is NUL, which CSV text never holds; remove it, or save the file as CSV in UTF-8");
  }
  // UTF-8's byte-order mark becomes blank lines, which keep every offset and are never counted.
  if (has_mark("\xEF\xBB\xBF")) std::ranges::fill(chunk.first(3), '\n');
  return std::ssize(text);
}

// One point for each record of the commonest width, and one for each field whose quotes fit the delimiter.
inline int score(std::string_view text, char delimiter) {
  std::map<int, int> records_by_width;
  int commonest = 0;
  int well_quoted = 0;
  while (!text.empty()) {
    int fields = 0;
    int quoted = 0;
    bool has_stray_quote = false;
    for (bool has_field = true; has_field; ++fields) {
      const bool is_quoted = text.starts_with('"');
      // A doubled quote reads as one quoted run after another.
      while (text.starts_with('"')) text.remove_prefix(std::min(text.find('"', 1), text.size() - 1) + 1);
      const std::string_view bare = text.substr(0, text.find_first_of(std::string{delimiter, '\n', '\r'}));
      if (is_quoted) ++quoted;
      if (is_quoted ? !bare.empty() : bare.find('"') != std::string_view::npos) has_stray_quote = true;
      has_field = text.substr(bare.size()).starts_with(delimiter);
      text.remove_prefix(std::min(bare.size() + 1, text.size()));
    }
    if (fields == 1) continue;
    commonest = std::max(commonest, ++records_by_width[fields]);
    if (!has_stray_quote) well_quoted += quoted;
  }
  return commonest + well_quoted;
}

// The delimiter matters because a quote opens a quoted field only straight after it.
inline char detect_delimiter(std::string_view text) {
  const auto score_of = [&](char delimiter) { return score(text.substr(0, 64 << 10), delimiter); };
  const char best = std::ranges::max({'\t', ';', '|', ','}, {}, score_of);  // The rarer in text wins a tie.
  return score_of(best) > 0 ? best : ',';
}

}  // namespace csv
