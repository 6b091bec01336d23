// Finds the outputs that a call's functions may read while they are being written.
#pragma once

#include <lanefold/calls/captured_pointers.hpp>
#include <lanefold/calls/output_pointers.hpp>
#include <lanefold/calls/reach.hpp>

namespace lanefold::detail {

// One leaf of an output.
struct written_leaf {
  buffer_use use;      // Its count is the most items that the leaf can get.
  footprint known;     // An output of unknown length may be far shorter than that.
  int64 likely_reach;  // How many items a function is taken to read from a pointer before it.
  bool is_open_ended = false;
  bool can_move = false;
  uint64 offset_in_job = 0;
};

// The bytes of a layout may include items that are not the call's, which other work may be writing.
inline bool has_only_own_items(const buffer_use& use) {
  const footprint bytes = use.bytes();
  return bytes.runs * bytes.run_bytes == static_cast<uint64>(use.count) * use.memory.item_bytes;
}

// One of unknown length that runs backwards is likely to end where its function's array begins.
inline void set_open_end(written_leaf& output, int64 capacity, int64 count) {
  const bool has_length = capacity != unknown_value_count && !output.use.is_open_ended;
  const bool runs_backwards = static_cast<int64>(output.use.memory.step) < 0;
  output.is_open_ended = true;
  output.use.count = smaller(capacity, count);
  if (has_length) output.known = output.use.bytes();
  // Otherwise two items stand for "more than one", which is all that the rule for stencils asks.
  output.likely_reach = has_length || runs_backwards ? output.use.count : smaller<int64>(output.use.count, 2);
}

// What must go through other memory, so that the functions see the old items.
struct exposure {
  static constexpr int max_outputs = 16;

  packet<written_leaf, max_outputs> outputs;
  int output_count = 0;
  bool includes_scratch = false;

  // False if there is no room.
  bool add(const written_leaf& output) {
    for (int index = 0; index < output_count; ++index) {
      if (outputs[index].offset_in_job == output.offset_in_job) return true;
    }
    if (output_count == max_outputs) return false;
    outputs[output_count++] = output;
    return true;
  }
};

// All that a call writes, without its types.
struct written_memory {
  callback<use_visitor> for_each_use;
  callback<output_visitor> for_each_output_pointer;
  const void* job;
  int64 count;
  bool can_read_result_counts;
  caller_scratch scratch;

  // A leaf and the job's pointer to it are matched by their address, so there must be just one of each.
  [[nodiscard]] written_leaf leaf_of(const buffer_use& use) const {
    int leaves = 0;
    for_each_use([&](const buffer_use& other) {
      leaves += other.is_written() && other.memory.origin == use.memory.origin ? 1 : 0;
    });
    int pointers = 0;
    output_pointer pointer;
    for_each_output_pointer([&](const output_pointer& each) {
      if (each.value() != use.memory.origin) return;
      pointer = each;
      ++pointers;
    });

    written_leaf found{use, use.bytes(), use.count};
    if (leaves != 1 || pointers != 1) return found;
    found.offset_in_job = address_of(pointer.holder) - address_of(job);
    if (pointer.is_open_ended) {
      set_open_end(found, pointer.capacity, count);
      found.can_move = can_read_result_counts && !use.memory.is_permuted;
    } else {
      found.can_move = has_only_own_items(use);
    }
    return found;
  }
};

// A chance match must not refuse a valid call, so a doubtful pointer does not count, nor a bare one before
// it.
inline void refuse_if_pointed_into(const written_leaf& output, const captured_pointer& pointer) {
  const footprint& written = output.known;
  const bool is_known_to_reach =
      meet(written, {pointer.address, 1}) || pointer.spans(written, output.use.memory.item_bytes);
  if (pointer.is_pointer < evidence::likely || !is_known_to_reach) return;
  const char* const advice = pointer.address == written.begin
                                 ? ": if that pointer only ends a range, let the op hold a length instead"
                                 : "";
  refuse({role_name(output.use.role), " overlaps ", role_name(operand_role::op_state), advice});
}

// The scratch too may begin where a range ends. The call then uses the library's.
inline void check_scratch(caller_scratch scratch, const captured_pointer& pointer, exposure& exposed) {
  if (pointer.is_pointer != evidence::certain) return;
  if (pointer.address == address_of(scratch.data)) {
    exposed.includes_scratch = true;
  } else {
    const leaf pointee{reinterpret_cast<const void*>(pointer.address), 1, 1};
    check_scratch_overlap(scratch, {pointee, 1, operand_role::op_state});
  }
}

template <class Stream>
void check_pointer(const Stream& stream, const captured_pointer& pointer, const written_memory& written,
                   exposure& exposed) {
  written.for_each_use([&](const buffer_use& use) {
    // A reduce's one result is written after all is read.
    const bool is_written_last = use.role == operand_role::output && use.count == 1;
    if (!use.is_written() || use.count == 0 || is_written_last) return;
    const written_leaf output = written.leaf_of(use);
    if (!may_reach(stream, pointer, output.known, output.likely_reach, use.memory.item_bytes)) return;
    if (!output.can_move || !exposed.add(output)) refuse_if_pointed_into(output, pointer);
  });
  check_scratch(written.scratch, pointer, exposed);
}

// Refuses a function that points into an output which cannot go through temporary memory.
template <class Stream, class Job, class... Iterators>
exposure find_exposure(const Stream& stream, const Job& job, int64 count, caller_scratch scratch,
                       const operand<Iterators>&... operands) {
  const auto uses = [&](use_visitor visit) { (operands.for_each_use(count, visit), ...); };
  const auto pointers = [&](output_visitor visit) { detail::for_each_output_pointer(job, visit); };
  const written_memory written{uses, pointers, &job, count, has_readable_counts<Job>, scratch};

  exposure exposed;
  const auto check = [&](const captured_pointer& found) { check_pointer(stream, found, written, exposed); };
  (for_each_capture(operands, capture_visitor{is_same<Stream, cpu_stream>, check}), ...);
  return exposed;
}

}  // namespace lanefold::detail
