#include "cache/include_syntax.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <sstream>

#include "describe/identifier.hpp"
#include "describe/source_text.hpp"

namespace lanefold::runtime {
namespace {

// With a byte-order mark dropped, continued lines joined, and every style of line end understood.
std::vector<std::string> logical_lines(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::vector<std::string> lines(1);
  while (!text.empty()) {
    const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
    const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_end));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    lines.back() += line;
    if (line.ends_with('\\')) {
      lines.back().pop_back();
    } else {
      lines.emplace_back();
    }
  }
  return lines;
}

// Whatever is between the quotes or angle brackets that `text` starts with.
std::optional<std::string_view> leading_header_name(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t("), text.size()));
  if (!text.starts_with('"') && !text.starts_with('<')) return std::nullopt;
  const char closing = text.front() == '<' ? '>' : '"';
  return text.substr(1, text.find(closing, 1) - 1);
}

// As prose in a comment does, and a macro that names a header does not.
bool starts_with_two_words(std::string_view text) {
  std::istringstream words{std::string(text)};
  std::string first;
  std::string second;
  return words >> first >> second && std::ranges::all_of(first, is_identifier_character) &&
         is_identifier_character(second.front());
}

void read_directive(std::string_view line, named_headers& found) {
  constexpr std::array<std::string_view, 4> reads_a_file{"include", "include_next", "import", "embed"};
  const std::string_view directive = directive_of(line);
  if (std::ranges::find(reads_a_file, directive) == reads_a_file.end()) return;
  const std::string_view operand = line.substr(line.find(directive) + directive.size());
  if (const auto name = leading_header_name(operand)) {
    found.names.emplace_back(*name);
  } else if (!starts_with_two_words(operand)) {
    found.uses_macro = true;
  }
}

void read_line(std::string_view line, named_headers& found) {
  read_directive(line, found);
  for (std::size_t at = line.find("*/"); at != line.npos; at = line.find("*/", at + 1)) {
    read_directive(line.substr(at + 2), found);
  }
  for (std::size_t at = line.find("__has_include"); at != line.npos;
       at = line.find("__has_include", at + 1)) {
    const std::string_view operand = line.substr(std::min(line.find('(', at), line.size()));
    if (const auto name = leading_header_name(operand)) found.names.emplace_back(*name);
  }
}

struct header_option {
  std::string_view name;
  std::vector<std::string> sorted_options::* list;
};

constexpr std::array header_options{
    header_option{"-I", &sorted_options::folders},
    header_option{"--include-path", &sorted_options::folders},
    header_option{"--include-directory", &sorted_options::folders},
    header_option{"-iquote", &sorted_options::folders},
    header_option{"-isystem", &sorted_options::system_folders},
    header_option{"-idirafter", &sorted_options::system_folders},
    header_option{"-include", &sorted_options::forced},
    header_option{"--pre-include", &sorted_options::forced},
    header_option{"-imacros", &sorted_options::forced},
    header_option{"--imacros", &sorted_options::forced},
    header_option{"--include", &sorted_options::forced},  // After the options that begin with it.
};

}  // namespace

named_headers headers_named_in(std::string_view text) {
  named_headers found;
  for (const std::string& line : logical_lines(text)) read_line(line, found);
  return found;
}

sorted_options sort_options(const std::vector<std::string>& options) {
  sorted_options sorted;
  for (std::size_t i = 0; i < options.size(); ++i) {
    std::string_view value = options[i];
    const auto begins_it = [&](const header_option& known) { return value.starts_with(known.name); };
    const auto* const known = std::ranges::find_if(header_options, begins_it);
    if (known == header_options.end()) {
      sorted.others.emplace_back(value);
      continue;
    }
    value.remove_prefix(known->name.size());
    if (value.starts_with('=') || value.starts_with(' ')) value.remove_prefix(1);
    if (value.empty() && i + 1 < options.size()) value = options[++i];
    (sorted.*known->list).emplace_back(value);
  }
  return sorted;
}

}  // namespace lanefold::runtime
