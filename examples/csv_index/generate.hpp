// A made-up CSV file whose answer is known from the way it was made.
#pragma once

#include <array>
#include <random>
#include <string>
#include <utility>

#include "indexer.hpp"

namespace csv {

// At least `bytes` of orders, with quoted commas, quotes and line breaks, blank lines, and both line ends.
inline std::pair<std::string, file_index> generate_file(std::size_t bytes) {
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run makes the same file.
  const auto pick = [&](std::array<std::string_view, 4> choices) { return choices[random() % 4]; };

  std::string text = "order,customer,note\n";
  file_index answer{.records = 1, .longest_bytes = std::ssize(text) - 1};
  text.reserve(bytes + 4096);
  for (; text.size() < bytes; ++answer.records) {
    const std::int64_t start = std::ssize(text);
    text.append(std::to_string(answer.records)).append(",");
    text.append(pick({"Ada", "\"Hopper, Grace\"", "Edsger", "\"\""})).append(",\"");
    while (random() % 4 != 0) {
      text += pick(
          {"leave it at the door, please. ", "ring twice\n", "marked \"\"fragile\"\" ", "second floor\r\n"});
    }
    text += '"';
    answer.offer_as_longest(std::ssize(text) - start, start);
    text += pick({"\n", "\n", "\r\n", "\n\n"});
  }
  return {std::move(text), answer};
}

}  // namespace csv
