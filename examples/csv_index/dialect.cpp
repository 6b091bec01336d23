#include "dialect.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace csv {
namespace {

using namespace std::string_view_literals;

struct record_shape {
  int fields = 1;
  int quoted_fields = 0;
  bool has_stray_quote = false;
};

// Removes a quoted field's text from the front of `text`, with both its quotes.
void skip_quoted(std::string_view& text) {
  while (text.starts_with('"')) {  // A doubled quote reads as one quoted run after another.
    const std::size_t closing = text.find('"', 1);
    text.remove_prefix(closing == std::string_view::npos ? text.size() : closing + 1);
  }
}

// Removes one record from the front of `text`, with its line break.
record_shape take_record(std::string_view& text, char delimiter) {
  const std::string field_ends{delimiter, '\n', '\r'};
  record_shape shape;
  while (true) {
    const bool is_quoted = text.starts_with('"');
    skip_quoted(text);
    const std::string_view bare = text.substr(0, text.find_first_of(field_ends));
    text.remove_prefix(bare.size());
    if (is_quoted) ++shape.quoted_fields;
    if (is_quoted ? !bare.empty() : bare.find('"') != std::string_view::npos) shape.has_stray_quote = true;

    const bool has_more_fields = text.starts_with(delimiter);
    if (!text.empty()) text.remove_prefix(1);
    if (!has_more_fields) return shape;
    ++shape.fields;
  }
}

// One point for each record of the commonest width, and one for each field whose quotes fit the delimiter.
int score(std::string_view sample, char delimiter) {
  std::map<int, int> records_by_width;
  int best_width_records = 0;
  int quoted_fields = 0;
  while (!sample.empty()) {
    const record_shape shape = take_record(sample, delimiter);
    if (shape.fields == 1) continue;
    best_width_records = std::max(best_width_records, ++records_by_width[shape.fields]);
    if (!shape.has_stray_quote) quoted_fields += shape.quoted_fields;
  }
  return best_width_records + quoted_fields;
}

}  // namespace

void refuse_unless_plain_text(std::string_view sample) {
  if (sample.starts_with("\xFF\xFE\0\0"sv) || sample.starts_with("\0\0\xFE\xFF"sv)) {
    throw std::runtime_error("it is UTF-32; convert it with `iconv -f UTF-32 -t UTF-8`");
  }
  if (sample.starts_with("\xFF\xFE") || sample.starts_with("\xFE\xFF")) {
    throw std::runtime_error("it is UTF-16; save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`");
  }
  if (const std::size_t offset = sample.find('\0'); offset != std::string_view::npos) {
    throw std::runtime_error("byte " + std::to_string(offset) +
                             " is NUL, so it is UTF-16, compressed or a workbook; save it as CSV in UTF-8");
  }
}

void blank_out_byte_order_mark(std::string& sample) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  if (sample.starts_with(mark)) std::fill_n(sample.begin(), mark.size(), '\n');
}

char detect_delimiter(std::string_view sample) {
  char best = ',';
  int best_score = score(sample, best);
  // These are rarer in text than commas are, so they win a tie.
  for (const char candidate : {'|', ';', '\t'}) {
    const int candidate_score = score(sample, candidate);
    if (candidate_score > 0 && candidate_score >= best_score) {
      best = candidate;
      best_score = candidate_score;
    }
  }
  return best;
}

}  // namespace csv
