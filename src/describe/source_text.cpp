#include "describe/source_text.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "describe/identifier.hpp"
#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

constexpr auto not_found = std::string_view::npos;

std::string_view without_byte_order_mark(std::string_view text, std::string_view subject) {
  refuse_utf16(text, subject);
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  if (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
  return text;
}

std::string with_unix_line_ends(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  char previous = '\0';
  for (const char current : text) {
    const bool completes_crlf = previous == '\r' && current == '\n';
    if (!completes_crlf) result += current == '\r' ? '\n' : current;
    previous = current;
  }
  return result;
}

// Copies code without its comments, and checks that it closes what it opens. It knows just enough C++ to
// leave literals alone.
class comment_stripper {
 public:
  comment_stripper(std::string_view text, std::string_view subject) : rest_(text), subject_(subject) {}

  std::string run() && {
    while (!rest_.empty()) step();
    check_braces();
    return std::move(code_);
  }

 private:
  void step() {
    const char next = rest_.front();
    if (rest_.starts_with("//")) {
      skip_line_comment();
    } else if (rest_.starts_with("/*")) {
      skip_block_comment();
    } else if (next == '"' || next == '\'') {
      copy_quoted(next);
    } else if (is_identifier_character(next)) {
      copy_word();
    } else if (next == '\n') {
      rest_.remove_prefix(1);
      end_line();
    } else {
      note_punctuation(next);
      copy(1);
    }
  }

  void note_punctuation(char next) {
    if (next == '#' && directive_of(rest_) != "include") has_macros_ = true;
    if (next == '{') open_braces_.push_back(code_.size());
    if (next == '}' && open_braces_.empty() && !stray_brace_) stray_brace_ = code_.size();
    if (next == '}' && !open_braces_.empty()) open_braces_.pop_back();
  }

  // The compiler would blame the generated code that follows. Macros can balance braces out of our sight.
  void check_braces() const {
    if (has_macros_) return;
    if (stray_brace_) fail_at(*stray_brace_, "this } closes nothing");
    if (!open_braces_.empty()) fail_at(open_braces_.back(), "this { is never closed");
  }

  void copy(std::size_t length) {
    const std::string_view piece = rest_.substr(0, length);
    code_ += piece;
    rest_.remove_prefix(piece.size());
  }

  void end_line() {
    code_.erase(code_.find_last_not_of(" \t") + 1);
    code_ += '\n';
  }

  void skip_line_comment() {
    std::size_t end = rest_.find('\n');
    while (end != not_found && rest_[end - 1] == '\\') end = rest_.find('\n', end + 1);
    skip_comment(std::min(end, rest_.size()));
  }

  void skip_block_comment() {
    const std::size_t end = rest_.find("*/", 2);
    if (end == not_found) fail_at(code_.size(), "this comment is never closed");
    skip_comment(end + 2);
  }

  // After code, a comment's line breaks stay as splices: plain ones would cut a #define short.
  void skip_comment(std::size_t length) {
    const std::size_t last_visible = code_.find_last_not_of(" \t");
    const bool follows_code = last_visible != not_found && code_[last_visible] != '\n';
    code_ += ' ';
    for (const char skipped : rest_.substr(0, length)) {
      if (skipped != '\n') continue;
      if (follows_code) code_ += '\\';
      end_line();
    }
    rest_.remove_prefix(length);
  }

  // An unclosed quote ends with its line, as it does for the preprocessor.
  void copy_quoted(char quote) {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != quote && rest_[end] != '\n') end += rest_[end] == '\\' ? 2 : 1;
    copy(end + 1);
  }

  // Whole words, because a number may hold apostrophes and a prefix may open a raw string.
  void copy_word() {
    const bool is_number = rest_.front() >= '0' && rest_.front() <= '9';
    const auto continues = [&](char c) { return is_identifier_character(c) || (is_number && c == '\''); };
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, continues));
    copy(word.size());

    constexpr std::array<std::string_view, 5> raw_prefixes{"R", "LR", "uR", "UR", "u8R"};
    const bool is_raw_prefix = std::ranges::find(raw_prefixes, word) != raw_prefixes.end();
    if (is_raw_prefix && rest_.starts_with('"')) copy_raw_string();
  }

  void copy_raw_string() {
    const std::size_t opening = rest_.find('(');
    if (opening == not_found) fail_at(code_.size(), "this raw string is never closed");
    std::string closing = ")";
    closing.append(rest_.substr(1, opening - 1)).append("\"");
    const std::size_t end = rest_.find(closing, opening);
    if (end == not_found) fail_at(code_.size(), "this raw string is never closed");
    copy(end + closing.size());
  }

  [[noreturn]] void fail_at(std::size_t position, std::string_view problem) const {
    const auto line = std::ranges::count(std::string_view(code_).substr(0, position), '\n') + 1;
    fail(error_code::compile_failed, subject_, ", line ", line, ": ", problem);
  }

  std::string_view rest_;
  std::string_view subject_;
  std::string code_;
  std::vector<std::size_t> open_braces_;  // Positions in the code.
  std::optional<std::size_t> stray_brace_;
  bool has_macros_ = false;
};

}  // namespace

void refuse_utf16(std::string_view text, std::string_view subject) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    refuse(subject, " is UTF-16 text: save it as UTF-8");
  }
}

std::string normalize_source(const char* text, std::string_view subject) {
  if (text == nullptr) return {};
  const std::string_view saved(text);
  limits::source_bytes.check(saved.size());

  const std::string lines = with_unix_line_ends(without_byte_order_mark(saved, subject));
  std::string code = comment_stripper(lines, subject).run();
  code.erase(code.find_last_not_of(" \t\n\\") + 1);

  // NVRTC would take this byte for the end of the file and drop the rest without a word.
  if (code.find('\xFF') != not_found) refuse(subject, " holds the byte 0xFF: save it as UTF-8");
  return code;
}

bool mentions(std::string_view text, std::string_view word) {
  for (std::size_t start = text.find(word); start != not_found; start = text.find(word, start + 1)) {
    const std::size_t end = start + word.size();
    const bool joined_before = start > 0 && is_identifier_character(text[start - 1]);
    const bool joined_after = end < text.size() && is_identifier_character(text[end]);
    if (!joined_before && !joined_after) return true;
  }
  return false;
}

std::string_view directive_of(std::string_view line) {
  const std::size_t hash = line.find_first_not_of(" \t");
  if (hash == not_found || line[hash] != '#') return {};
  line.remove_prefix(std::min(line.find_first_not_of(" \t", hash + 1), line.size()));
  return {line.begin(), std::ranges::find_if_not(line, is_identifier_character)};
}

std::size_t include_section_length(std::string_view text) {
  std::size_t length = 0;
  int open_conditions = 0;
  bool include_pending = false;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size() - 1) + 1;
    const std::string_view directive = directive_of(text.substr(start, end - start));
    if (directive.starts_with("if")) ++open_conditions;
    if (directive == "endif") --open_conditions;
    if (directive == "include") include_pending = true;
    if (include_pending && open_conditions == 0) {
      length = end;
      include_pending = false;
    }
    start = end;
  }
  return length;
}

}  // namespace lanefold::runtime
