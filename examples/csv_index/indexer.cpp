#include "indexer.hpp"

#include <algorithm>
#include <chrono>
#include <memory>
#include <span>

#include "dialect.hpp"
#include "memory.hpp"
#include "ops.hpp"

namespace csv {

struct text_block {
  std::uint64_t words[8];
};

// Bit i of each mask stands for byte i of a block.
struct marks {
  std::uint64_t quotes, field_ends, line_breaks;
};

// What is known of some text. Its offsets count from the chunk's start, since a small accumulator folds
// faster.
struct summary {
  std::int32_t first_break, last_break;                 // A break is a line break outside quotes.
  std::int32_t records, longest_bytes, longest_offset;  // Of the records between those two breaks.
  std::int32_t first_stray;
};

}  // namespace csv

// These descriptions define the structs for the ops' source.
template <>
lanefold::jit::type lanefold::jit::type_of<csv::text_block>() {
  return struct_type<csv::text_block>("text_block", {{"words", &csv::text_block::words}});
}

template <>
lanefold::jit::type lanefold::jit::type_of<csv::marks>() {
  return struct_type<csv::marks>("marks", {{"quotes", &csv::marks::quotes},
                                           {"field_ends", &csv::marks::field_ends},
                                           {"line_breaks", &csv::marks::line_breaks}});
}

template <>
lanefold::jit::type lanefold::jit::type_of<csv::summary>() {
  return struct_type<csv::summary>("summary", {{"first_break", &csv::summary::first_break},
                                               {"last_break", &csv::summary::last_break},
                                               {"records", &csv::summary::records},
                                               {"longest_bytes", &csv::summary::longest_bytes},
                                               {"longest_offset", &csv::summary::longest_offset},
                                               {"first_stray", &csv::summary::first_stray}});
}

namespace csv {
namespace {

constexpr std::int64_t block_bytes = sizeof(text_block);
constexpr std::int32_t nowhere = -1;  // As in the ops.

// The work on one chunk. Making it compiles the three plans.
struct chunk_work {
  jit::backend backend;
  std::int32_t capacity;  // In blocks.
  bool on_gpu = backend == jit::backend::cuda;

  // Describe: structure only. Each of these is a slot, which a call fills.
  device_array<text_block> text{on_gpu, capacity};
  device_array<marks> marked{on_gpu, capacity};
  device_array<std::uint32_t> before_block{on_gpu, capacity};  // These three are transitions.
  device_array<std::uint32_t> after_chunk{on_gpu, 1};
  jit::value<std::uint32_t> before_chunk{};
  device_array<summary> result{on_gpu, 1};
  jit::counting_iterator<std::int32_t> block_numbers{};
  jit::stateful_op<std::uint8_t> mark = jit::make_stateful_op<marks, std::uint8_t>("mark", mark_source);

  // Build. 1. A transform marks the bytes that matter. It alone reads the text.
  jit::plan mark_blocks = jit::build_transform({backend}, text.slot, marked.slot, mark);

  // 2. A scan composes the blocks' transitions, which tells each block the state in which it starts.
  jit::target with_state_machine{.backend = backend, .prelude = state_machine_source};
  jit::plan find_states = jit::build_exclusive_scan(
      with_state_machine,
      jit::transform_iterator(marked.slot, jit::make_op<std::uint32_t>(transition_of_block)),
      before_block.slot, jit::make_op<std::uint32_t>(compose_transitions), before_chunk,
      {.total = after_chunk.slot});

  // 3. A reduce joins the blocks' records, in order. Its iterator works them out on the way in.
  jit::op summarise =
      jit::make_op<summary>("[](const auto& item) { return summarise(item); }", summary_source);
  jit::plan join_records = jit::build_reduce(
      with_state_machine,
      jit::transform_iterator(jit::zip_iterator(marked.slot, before_block.slot, block_numbers), summarise),
      result.slot, jit::make_op<summary>("join", summary_source));

  // Compute: no value that is bound here causes a compile. On a GPU the calls only enqueue the work.
  void compute(std::int64_t blocks, std::uint8_t delimiter, std::uint32_t so_far) const {
    mark_blocks.compute(blocks, {text.bind(), marked.bind(), mark.bind(delimiter)});
    find_states.compute(blocks,
                        {marked.bind(), before_block.bind(), before_chunk.bind(so_far), after_chunk.bind()});
    join_records.compute(blocks, {marked.bind(), before_block.bind(), block_numbers.bind(0), result.bind()});
  }
};

using clock = std::chrono::steady_clock;

double seconds_since(clock::time_point start) {
  return std::chrono::duration<double>(clock::now() - start).count();
}

// On a GPU the first calls load code and allocate scratch, so the time is the mean of some further runs.
template <class Work>
double warm_seconds(bool on_gpu, const Work& work) {
  const auto mean_seconds = [&](int runs) {
    const auto start = clock::now();
    for (int run = 0; run < runs; ++run) work();
    if (on_gpu) wait_for_gpu();
    return seconds_since(start) / runs;
  };
  const double first = mean_seconds(1);
  return on_gpu ? mean_seconds(10) : first;
}

// Adds the chunk that follows `file.bytes`. Gives the start of the record that it leaves open.
std::int64_t add_chunk(file_index& file, std::int64_t open_record, const summary& chunk) {
  if (!file.stray_quote && chunk.first_stray != nowhere) file.stray_quote = file.bytes + chunk.first_stray;
  if (chunk.last_break == nowhere) return open_record;

  const std::int64_t first_bytes = file.bytes + chunk.first_break - open_record;
  file.records += chunk.records + (first_bytes > 0 ? 1 : 0);
  file.offer_as_longest(first_bytes, open_record);
  file.offer_as_longest(chunk.longest_bytes, file.bytes + chunk.longest_offset);
  return file.bytes + chunk.last_break + 1;
}

}  // namespace

file_index index_file(std::istream& text, jit::backend backend, std::optional<char> delimiter,
                      std::int32_t chunk_blocks) {
  const auto start = clock::now();
  const chunk_work work{backend, chunk_blocks};
  file_index file{.build_seconds = seconds_since(start)};

  const std::int64_t chunk_bytes = chunk_blocks * block_bytes;
  const auto chunk = std::make_unique_for_overwrite<char[]>(chunk_bytes);
  std::uint32_t so_far = 0;  // This transition leads from every state to the start of a field.
  std::int64_t open_record = 0;
  for (bool is_last = false; !is_last;) {
    const auto read_start = clock::now();
    const std::int64_t bytes = read_text(text, std::span(chunk.get(), chunk_bytes), file.bytes);
    if (!delimiter) delimiter = detect_delimiter(std::string_view(chunk.get(), bytes));
    file.delimiter = *delimiter;
    is_last = bytes < chunk_bytes;

    // Line feeds fill the last block, and so end a last record that has no line end of its own.
    const std::int64_t blocks = is_last ? bytes / block_bytes + 1 : chunk_blocks;
    std::fill(chunk.get() + bytes, chunk.get() + blocks * block_bytes, '\n');
    work.text.write(chunk.get(), blocks * block_bytes);
    file.read_seconds += seconds_since(read_start);

    file.compute_seconds += warm_seconds(work.on_gpu, [&] { work.compute(blocks, file.delimiter, so_far); });
    so_far = work.after_chunk.front();
    open_record = add_chunk(file, open_record, work.result.front());
    file.bytes += bytes;
  }
  // Only an open quote keeps the added line feeds from being breaks.
  if (open_record <= file.bytes) file.unclosed_record = open_record;
  return file;
}

}  // namespace csv
