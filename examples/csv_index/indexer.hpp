// Finds the records of CSV text with a transform, a scan and a reduce, one chunk at a time.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>

#include <lanefold/jit.hpp>

namespace csv {

// Offsets count from the start of the file, its byte-order mark included.
struct file_index {
  std::int64_t bytes = 0;
  char delimiter = ',';
  std::int64_t records = 0;
  std::int64_t longest_bytes = 0;  // Without its line end.
  std::int64_t longest_offset = 0;
  std::optional<std::int64_t> stray_quote{};      // Where a quote was first read as plain text.
  std::optional<std::int64_t> unclosed_record{};  // The start of a record whose quote never closes.
  double build_seconds = 0;
  double read_seconds = 0;     // With the copy to the back end's memory.
  double compute_seconds = 0;  // Warm, and without the other two.

  void offer_as_longest(std::int64_t length, std::int64_t offset) {
    if (length <= longest_bytes) return;
    longest_bytes = length;
    longest_offset = offset;
  }
};

// Detects the delimiter unless it is given. Throws if `text` cannot be read or is not 8-bit text. The memory
// that it uses depends on the chunk, of blocks of 64 bytes and under 2 GiB, and never on the file.
[[nodiscard]] file_index index_file(std::istream& text, lanefold::jit::backend backend,
                                    std::optional<char> delimiter, std::int32_t chunk_blocks = 2 << 20);

}  // namespace csv
