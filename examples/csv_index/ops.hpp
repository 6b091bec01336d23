// The functors, as the source text that Lanefold compiles at run time.
//
// Whether a line break ends a record depends on every quote before it, so a CSV reader is a state machine.
// It runs in parallel because the effect of a block of text on that machine, its transition, can be worked
// out without knowing the state before it, and transitions compose associatively.
#pragma once

namespace csv {

// The prelude of every plan.
inline constexpr const char* state_machine_source = R"(
// The rules are those of Python's csv module: a quote is special only at the start of a field.
enum state : uint32_t { field_start, unquoted, quoted, after_quote };

// A transition holds two bits for each state: the state that follows it.
constexpr uint32_t transition(uint32_t from_start, uint32_t from_unquoted, uint32_t from_quoted,
                              uint32_t from_after_quote) {
  return from_start | from_unquoted << 2 | from_quoted << 4 | from_after_quote << 6;
}

uint32_t follow(uint32_t step, uint32_t from) { return step >> (2 * from) & 3; }

uint32_t compose(uint32_t first, uint32_t second) {
  return transition(follow(second, follow(first, field_start)), follow(second, follow(first, unquoted)),
                    follow(second, follow(first, quoted)), follow(second, follow(first, after_quote)));
}

// CRLF is two line breaks around an empty record, which is not counted.
bool is_line_break(uint8_t byte) { return (byte == '\n') | (byte == '\r'); }

uint32_t byte_transition(uint8_t delimiter, uint8_t byte) {
  constexpr uint32_t on_quote = transition(quoted, unquoted, after_quote, quoted);
  constexpr uint32_t on_field_end = transition(field_start, field_start, quoted, field_start);
  constexpr uint32_t on_text = transition(unquoted, unquoted, quoted, unquoted);
  const bool ends_field = (byte == delimiter) | is_line_break(byte);
  const uint32_t unless_quote = ends_field ? on_field_end : on_text;
  return byte == '"' ? on_quote : unless_quote;
}
)";

// `text_block` and `summary` are defined by their descriptions in indexer.cpp.
inline constexpr const char* block_source = R"(
uint32_t block_transition(uint8_t delimiter, const text_block& block) {
  uint32_t reached[] = {field_start, unquoted, quoted, after_quote};
  for (const uint8_t byte : block.bytes) {
    const uint32_t step = byte_transition(delimiter, byte);
    for (uint32_t& current : reached) current = follow(step, current);
  }
  return transition(reached[0], reached[1], reached[2], reached[3]);
}
)";

inline constexpr const char* summary_source = R"(
constexpr int64_t nowhere = -2;

// Counts the record between a summary's last break and the break at `offset`, unless it is empty.
void close_record(summary& text, int64_t offset) {
  const int64_t start = text.last_break + 1;
  if (text.last_break == nowhere) {
    text.first_break = offset;
  } else if (offset > start) {
    ++text.records;
    if (offset - start > text.longest_bytes) {
      text.longest_bytes = offset - start;
      text.longest_offset = start;
    }
  }
  text.last_break = offset;
}

// `item` is a block, the transition of all the text before it, and the block's number.
template <class Item>
summary summarise(uint8_t delimiter, const Item& item) {
  summary text{nowhere, nowhere, 0, 0, 0, nowhere};
  uint32_t current = follow(item.value_1, field_start);
  int64_t offset = item.value_2 * int64_t{sizeof(text_block)};
  for (const uint8_t byte : item.value_0.bytes) {
    const uint32_t next = follow(byte_transition(delimiter, byte), current);
    const bool is_stray = next == unquoted && (byte == '"' || current == after_quote);
    if (is_stray && text.first_stray_quote == nowhere) text.first_stray_quote = offset;
    if (is_line_break(byte) && next != quoted) close_record(text, offset);
    current = next;
    ++offset;
  }
  return text;
}

summary join(summary left, const summary& right) {
  if (left.first_stray_quote == nowhere) left.first_stray_quote = right.first_stray_quote;
  if (right.last_break == nowhere) return left;

  close_record(left, right.first_break);
  left.last_break = right.last_break;
  left.records += right.records;
  if (right.longest_bytes > left.longest_bytes) {
    left.longest_bytes = right.longest_bytes;
    left.longest_offset = right.longest_offset;
  }
  return left;
}
)";

}  // namespace csv
