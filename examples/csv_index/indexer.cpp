#include "indexer.hpp"

#include <algorithm>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>

#include "dialect.hpp"
#include "ops.hpp"

template <>
lanefold::jit::type lanefold::jit::type_of<csv::text_block>() {
  return struct_type<csv::text_block>("text_block", {{"bytes", &csv::text_block::bytes}});
}

template <>
lanefold::jit::type lanefold::jit::type_of<csv::summary>() {
  using csv::summary;
  return struct_type<summary>("summary", {{"first_break", &summary::first_break},
                                          {"last_break", &summary::last_break},
                                          {"records", &summary::records},
                                          {"longest_bytes", &summary::longest_bytes},
                                          {"longest_offset", &summary::longest_offset},
                                          {"first_stray_quote", &summary::first_stray_quote}});
}

namespace csv {
namespace {

constexpr std::int64_t block_bytes = sizeof(text_block);
constexpr std::int64_t nowhere = -2;  // As in the ops. -1 is the break that is imagined before the file.
constexpr std::int64_t sample_bytes = 64 << 10;

std::int64_t read_up_to(std::istream& text, char* to, std::int64_t bytes) {
  text.read(to, bytes);
  if (text.bad()) throw std::runtime_error("it could not be read to its end");
  return text.gcount();
}

// Reads a stream that may be a pipe, and so cannot be rewound after a look at its start.
class sampled_reader {
 public:
  explicit sampled_reader(std::istream& text) : text_(text), sample_(sample_bytes, '\0') {
    sample_.resize(read_up_to(text, sample_.data(), sample_bytes));
  }

  [[nodiscard]] std::string& sample() { return sample_; }

  std::int64_t read(char* to, std::int64_t bytes) {
    const auto from_sample = static_cast<std::int64_t>(sample_.copy(to, bytes));
    sample_.erase(0, from_sample);
    return from_sample + read_up_to(text_, to + from_sample, bytes - from_sample);
  }

 private:
  std::istream& text_;
  std::string sample_;
};

}  // namespace

indexer::indexer(jit::backend backend, std::int64_t chunk_blocks)
    : target_{.backend = backend, .prelude = state_machine_source},
      chunk_blocks_(chunk_blocks),
      text_(backend, chunk_blocks * sizeof(text_block)),
      transitions_(backend, chunk_blocks * sizeof(std::uint32_t)),
      transition_so_far_(backend, sizeof(std::uint32_t)),
      summary_so_far_(backend, sizeof(summary)),
      block_transition_(jit::make_stateful_op<std::uint32_t, std::uint8_t>("block_transition", block_source)),
      summarise_(jit::make_stateful_op<summary, std::uint8_t>(
          "[](uint8_t delimiter, const auto& item) { return summarise(delimiter, item); }", summary_source)),

      // 1. What each block does to the state machine.
      find_transitions_(jit::build_transform(target_, blocks_, steps_, block_transition_)),

      // 2. What all the text before each block does to it, in place.
      compose_transitions_(jit::build_exclusive_scan(target_, steps_, steps_,
                                                     jit::make_op<std::uint32_t>("compose"), carried_step_,
                                                     {.total = carried_step_})),

      // 3. Now that each block knows its state, its records; and those of all the blocks together.
      summarise_records_(jit::build_reduce(
          target_, jit::transform_iterator(jit::zip_iterator(blocks_, steps_, block_numbers_), summarise_),
          carried_summary_, jit::make_op<summary>("join", summary_source), carried_summary_)) {
  // A plan's first call loads its code, which belongs with building rather than with the first file.
  const text_block blank{};
  text_.write(&blank, sizeof blank);
  start_file();
  add_chunk(0, 1, ',');
  wait_for(target_.backend);
}

void indexer::start_file() {
  const std::uint32_t always_field_start = 0;
  transition_so_far_.write(&always_field_start, sizeof always_field_start);
  const summary no_text{.first_break = -1,
                        .last_break = -1,
                        .records = 0,
                        .longest_bytes = 0,
                        .longest_offset = 0,
                        .first_stray_quote = nowhere};
  summary_so_far_.write(&no_text, sizeof no_text);
}

void indexer::add_chunk(std::int64_t first_block, std::int64_t block_count, std::uint8_t delimiter) {
  const jit::binding blocks = blocks_.bind(text_.as<text_block>(), block_count);
  const jit::binding steps = steps_.bind(transitions_.as<std::uint32_t>(), block_count);
  const jit::binding carried_step = carried_step_.bind(transition_so_far_.as<std::uint32_t>(), 1);
  const jit::binding carried_summary = carried_summary_.bind(summary_so_far_.as<summary>(), 1);

  find_transitions_.compute(block_count, {blocks, steps, block_transition_.bind(delimiter)});
  compose_transitions_.compute(block_count, {steps, carried_step});
  summarise_records_.compute(block_count, {blocks, steps, block_numbers_.bind(first_block),
                                           summarise_.bind(delimiter), carried_summary});
}

file_index indexer::index(std::istream& text, std::optional<char> delimiter) {
  sampled_reader reader(text);
  refuse_unless_plain_text(reader.sample());
  blank_out_byte_order_mark(reader.sample());

  file_index found;
  found.delimiter = delimiter ? *delimiter : detect_delimiter(reader.sample());
  start_file();

  const std::int64_t chunk_bytes = chunk_blocks_ * block_bytes;
  const auto chunk = std::make_unique_for_overwrite<char[]>(chunk_bytes);
  for (bool is_last = false; !is_last;) {
    const std::int64_t bytes = reader.read(chunk.get(), chunk_bytes);
    is_last = bytes < chunk_bytes;

    // Line feeds fill the last block, and so end a last record that has no line end of its own.
    const std::int64_t block_count = is_last ? bytes / block_bytes + 1 : chunk_blocks_;
    std::fill(chunk.get() + bytes, chunk.get() + block_count * block_bytes, '\n');
    text_.write(chunk.get(), block_count * block_bytes);
    wait_for(target_.backend);

    const auto start = std::chrono::steady_clock::now();
    add_chunk(found.bytes / block_bytes, block_count, found.delimiter);
    wait_for(target_.backend);
    found.compute_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    found.bytes += bytes;
  }

  summary whole{};
  summary_so_far_.read(&whole, sizeof whole);
  found.records = whole.records;
  found.longest_bytes = whole.longest_bytes;
  found.longest_offset = whole.longest_offset;
  if (whole.first_stray_quote != nowhere) found.stray_quote = whole.first_stray_quote;
  // Only an open quote keeps the added line feeds from being breaks.
  if (whole.last_break < found.bytes) found.unclosed_record = whole.last_break + 1;
  return found;
}

}  // namespace csv
