// The ops, as the source text that Lanefold compiles at run time. Their structs are described in indexer.cpp.
//
// Whether a line break ends a record depends on every quote before it, so a CSV reader is a state machine.
// It runs in parallel because the effect of a block of text on that machine, its transition, can be worked
// out without knowing the state before it, and transitions compose associatively.
//
// A GPU that waits for memory has time for only a few instructions a byte. So the ops never loop over bytes:
// they work on masks that have a bit for each byte of a block.
#pragma once

namespace csv {

inline constexpr const char* mark_source = R"(
// Compares eight bytes at a time. The product gathers their top bits into one byte, in little-endian order.
uint64_t positions_of(uint8_t wanted, const text_block& block) {
  constexpr uint64_t each_byte = 0x0101010101010101;
  constexpr uint64_t low_bits = 0x7F * each_byte;
  uint64_t positions = 0;
  for (int word = 0; word < 8; ++word) {
    const uint64_t difference = block.words[word] ^ (wanted * each_byte);
    const uint64_t top_bit_if_equal = ~(((difference & low_bits) + low_bits) | difference | low_bits);
    positions |= (top_bit_if_equal * 0x0002040810204081 >> 56) << (8 * word);
  }
  return positions;
}

// CRLF is two line breaks around an empty record, which is not counted.
marks mark(uint8_t delimiter, const text_block& block) {
  const uint64_t line_breaks = positions_of('\n', block) | positions_of('\r', block);
  return {positions_of('"', block), line_breaks | positions_of(delimiter, block), line_breaks};
}
)";

// The prelude of the scan and of the reduce.
inline constexpr const char* state_machine_source = R"(
// The rules are those of Python's csv module: a quote is special only at the start of a field.
enum state : uint32_t { field_start, unquoted, quoted, after_quote };

// A transition holds two bits for each state: the state that follows it.
template <class Next>
uint32_t make_transition(const Next& next) {
  return next(field_start) | next(unquoted) << 2 | next(quoted) << 4 | next(after_quote) << 6;
}

uint32_t follow(uint32_t transition, uint32_t from) { return transition >> (2 * from) & 3; }

// Each of `starts` spreads up to the end of its run of `bits`, as the carry of an addition does.
uint64_t spread(uint64_t starts, uint64_t bits) { return (bits & ~(bits + starts)) | starts; }

struct reading {
  uint64_t breaks;  // The line breaks outside quotes.
  uint64_t strays;  // The quotes that are plain text, and text that follows a closing quote.
  state last;
};

template <class Marks>
reading read_block(const Marks& block, uint32_t from) {
  const uint64_t quotes = block.quotes;
  uint64_t parity = quotes;
  for (int distance = 1; distance < 64; distance *= 2) parity ^= parity << distance;

  // The parity of the quotes so far tells inside from outside, but for a run of quotes that follows text.
  // If such a run has an odd length, it ends outside, so it settles which parity means inside from there on.
  const uint64_t after_text = quotes & ~((quotes | block.field_ends) << 1 | (from != unquoted));
  const uint64_t run_ends = quotes & ~(quotes >> 1);
  const uint64_t even_is_inside = spread(after_text & parity, quotes) & run_ends & parity;
  const uint64_t odd_is_inside = spread(after_text & ~parity, quotes) & run_ends & ~parity;
  const uint64_t inside = parity ^ spread(even_is_inside | (from == quoted), ~odd_is_inside);

  const uint64_t plain_quotes = spread(after_text & ~(inside << 1), quotes);
  const uint64_t closing_quotes = run_ends & ~plain_quotes & ~inside;
  const uint64_t after_closing = closing_quotes << 1 | (from == after_quote);
  state last = unquoted;
  if (block.field_ends >> 63) last = field_start;
  if (closing_quotes >> 63) last = after_quote;
  if (inside >> 63) last = quoted;
  return {block.line_breaks & ~inside, plain_quotes | (after_closing & ~quotes & ~block.field_ends), last};
}
)";

inline constexpr const char* transition_of_block = R"([](const marks& block) {
  return make_transition([&](state from) { return read_block(block, from).last; });
})";

inline constexpr const char* compose_transitions = R"([](uint32_t first, uint32_t second) {
  return make_transition([&](state from) { return follow(second, follow(first, from)); });
})";

inline constexpr const char* summary_source = R"(
constexpr int32_t nowhere = -1;

int32_t first_position(uint64_t positions) {
#ifdef __CUDA_ARCH__
  return __ffsll(positions) - 1;
#else
  return __builtin_ctzll(positions);
#endif
}

summary join(summary left, const summary& right) {
  if (left.first_stray == nowhere) left.first_stray = right.first_stray;
  if (right.last_break == nowhere) return left;

  // A record lies between the two sides' breaks, unless they are neighbours.
  const int32_t start = left.last_break + 1;
  const int32_t bytes = left.last_break == nowhere ? 0 : right.first_break - start;
  if (bytes > left.longest_bytes) left.longest_offset = start;
  left.longest_bytes = max(left.longest_bytes, bytes);
  if (right.longest_bytes > left.longest_bytes) left.longest_offset = right.longest_offset;
  left.longest_bytes = max(left.longest_bytes, right.longest_bytes);

  left.records += right.records + (bytes > 0);
  if (left.last_break == nowhere) left.first_break = right.first_break;
  left.last_break = right.last_break;
  return left;
}

// The item is a block's marks, the transition of all the text before it, and the block's number.
template <class Item>
summary summarise(const Item& item) {
  const reading block = read_block(item.value_0, follow(item.value_1, field_start));
  const int32_t offset = item.value_2 * 64;
  summary text{nowhere, nowhere, 0, 0, 0, nowhere};
  if (block.strays != 0) text.first_stray = offset + first_position(block.strays);
  for (uint64_t breaks = block.breaks; breaks != 0; breaks &= breaks - 1) {
    const int32_t at = offset + first_position(breaks);
    text = join(text, {at, at, 0, 0, 0, nowhere});
  }
  return text;
}
)";

}  // namespace csv
