// A made-up CSV file whose answer is known from the way it was made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace csv {

struct generated_file {
  std::string text;
  std::int64_t records = 0;
  std::int64_t longest_bytes = 0;
  std::int64_t longest_offset = 0;
};

// At least `bytes` of orders, with quoted commas, quotes and line breaks, blank lines, and both line ends.
generated_file generate_file(std::size_t bytes);

}  // namespace csv
