#include "generate.hpp"

#include <array>
#include <random>
#include <string_view>

namespace csv {
namespace {

constexpr std::array<std::string_view, 4> customers{"Ada", "\"Hopper, Grace\"", "Edsger", "\"\""};
constexpr std::array<std::string_view, 4> phrases{"leave it at the door, please. ", "ring twice\n",
                                                  "marked \"\"fragile\"\" ", "second floor\r\n"};
constexpr std::array<std::string_view, 4> line_ends{"\n", "\n", "\r\n", "\n\n"};

// Counts the record that runs from `start` to the end of the text so far.
void end_record(generated_file& file, std::int64_t start, std::string_view line_end) {
  const std::int64_t bytes = std::ssize(file.text) - start;
  if (bytes > file.longest_bytes) {
    file.longest_bytes = bytes;
    file.longest_offset = start;
  }
  ++file.records;
  file.text += line_end;
}

}  // namespace

generated_file generate_file(std::size_t bytes) {
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run makes the same file.
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };

  generated_file file;
  file.text.reserve(bytes + 4096);
  file.text = "order,customer,note";
  end_record(file, 0, "\n");
  while (file.text.size() < bytes) {
    const std::int64_t start = std::ssize(file.text);
    file.text.append(std::to_string(file.records)).append(",").append(pick(customers)).append(",\"");
    while (random() % 4 != 0) file.text += pick(phrases);
    file.text += '"';
    end_record(file, start, pick(line_ends));
  }
  return file;
}

}  // namespace csv
