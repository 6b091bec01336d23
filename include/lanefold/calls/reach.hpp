// Whether a function may read an output through a pointer that it holds. A wrong yes costs only time.
#pragma once

#include <lanefold/backends/cpu_stream.hpp>
#include <lanefold/calls/captured_pointers.hpp>

#if defined(__CUDACC__)
#include <lanefold/backends/cuda/runtime.hpp>
#endif

namespace lanefold::detail {

inline constexpr uint64 unknown_start = 0;

// Where the allocation that holds the output begins. On the host that shows only if the output fills it:
// glibc notes a block's size just before the block, and rounds it up to a page if the block is mapped.
inline uint64 allocation_start(const cpu_stream&, const footprint& output) {
  constexpr uint64 page_bytes = 4096;
  constexpr uint64 header_bytes = 16;
  const uint64 bytes = output.end() - output.begin;
  if (bytes < page_bytes) return unknown_start;  // To ask would cost more than to copy.

  const uint64 note = peek(output.begin - sizeof(uint64)).words[0];
  const bool is_mapped = (note & 2) != 0;
  const uint64 size = note & ~uint64{7};
  const uint64 granule = is_mapped ? page_bytes : header_bytes;
  const bool ends_evenly = (output.begin - header_bytes + size) % granule == 0;
  const bool fits = size > bytes && size - bytes <= granule + 3 * header_bytes;
  return ends_evenly && fits ? output.begin : unknown_start;
}

#if defined(__CUDACC__)
inline uint64 allocation_start(const runtime_stream&, const footprint& output) {
  using attribute_getter = int(void* value, int attribute, uint64 address);
  static auto* const get_attribute = driver_function<attribute_getter>("cuPointerGetAttribute");
  constexpr int range_start = 11;
  uint64 start = 0;
  return get_attribute(&start, range_start, output.begin) == 0 ? start : unknown_start;
}
#endif

// A stencil's output often begins a few items after the array that its function points to.
inline constexpr uint64 stencil_reach_bytes = 128;

// Memory pools cut one CUDA allocation into arrays that begin at multiples of this.
inline constexpr uint64 pool_alignment = 256;

// The function is taken to read as many `items` as the output has, unless its pointer states more.
template <class Stream>
bool may_reach(const Stream& stream, const captured_pointer& pointer, const footprint& output, int64 items,
               int item_bytes) {
  // A function that points beside a column most likely reads the other columns.
  const bool has_room_between = output.step >= 2 * output.run_bytes;
  if (has_room_between) return meet(output, {pointer.address, 1});

  if (pointer.address >= output.begin) return pointer.address < output.end();
  const uint64 distance = output.begin - pointer.address;
  if (items > 1 && distance < stencil_reach_bytes) return true;

  const uint64 stated_end = larger(pointer.vector_end, pointer.address + pointer.span_items * item_bytes);
  const bool spans_output = stated_end >= output.end();
  if (!spans_output && distance >= static_cast<uint64>(items) * item_bytes) return false;

  // A table that was merely allocated before the output must not slow the call.
  const uint64 start = allocation_start(stream, output);
  if (start == unknown_start || pointer.address == start) return true;
  return pointer.address > start && (spans_output || output.begin % pool_alignment != 0);
}

}  // namespace lanefold::detail
