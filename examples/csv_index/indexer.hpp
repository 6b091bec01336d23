// Finds the records of CSV text with a transform, a scan and a reduce, one chunk at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <optional>

#include <lanefold/jit.hpp>

#include "memory.hpp"

namespace csv {

struct text_block {
  std::uint8_t bytes[16];
};

// What is known of a stretch of text. A break is a line break outside quotes; offsets count bytes.
struct summary {
  std::int64_t first_break;
  std::int64_t last_break;
  std::int64_t records;  // The non-empty ones between those two breaks.
  std::int64_t longest_bytes;
  std::int64_t longest_offset;
  std::int64_t first_stray_quote;
};

}  // namespace csv

template <>
lanefold::jit::type lanefold::jit::type_of<csv::text_block>();

template <>
lanefold::jit::type lanefold::jit::type_of<csv::summary>();

namespace csv {

// Offsets count from the start of the file, its byte-order mark included.
struct file_index {
  std::int64_t bytes = 0;
  char delimiter = ',';
  std::int64_t records = 0;
  std::int64_t longest_bytes = 0;  // Without its line end.
  std::int64_t longest_offset = 0;
  std::optional<std::int64_t> stray_quote;      // Where a quote was first read as plain text.
  std::optional<std::int64_t> unclosed_record;  // The start of a record whose quote never closes.
  double compute_seconds = 0;                   // Without reading and copying.
};

class indexer {
 public:
  static constexpr std::int64_t default_chunk_blocks = std::int64_t{8} << 20;

  // Compiles the three plans. The memory used depends on the chunk's size, never on the file's.
  explicit indexer(jit::backend backend, std::int64_t chunk_blocks = default_chunk_blocks);

  // Detects the delimiter unless it is given. Throws if `text` cannot be read or is not 8-bit text.
  [[nodiscard]] file_index index(std::istream& text, std::optional<char> delimiter = std::nullopt);

 private:
  void start_file();
  void add_chunk(std::int64_t first_block, std::int64_t block_count, std::uint8_t delimiter);

  jit::target target_;
  std::int64_t chunk_blocks_;
  memory text_;
  memory transitions_;
  memory transition_so_far_;  // These two carry from chunk to chunk, without a visit to the host.
  memory summary_so_far_;

  jit::buffer<const text_block> blocks_;
  jit::buffer<std::uint32_t> steps_;
  jit::buffer<std::uint32_t> carried_step_;
  jit::buffer<summary> carried_summary_;
  jit::counting_iterator<std::int64_t> block_numbers_;
  jit::stateful_op<std::uint8_t> block_transition_;  // The state of these two is the delimiter.
  jit::stateful_op<std::uint8_t> summarise_;

  jit::plan find_transitions_;
  jit::plan compose_transitions_;
  jit::plan summarise_records_;
};

}  // namespace csv
