// Whether a function may read an output through a pointer that it holds. A wrong yes costs only time.
#pragma once

#include <lanefold/backends/cpu_stream.hpp>
#include <lanefold/calls/captured_pointers.hpp>

#if defined(__CUDACC__)
#include <lanefold/backends/cuda/runtime.hpp>
#endif

namespace lanefold::detail {

inline constexpr uint64 unknown_start = 0;

// Where the allocation that holds the output begins. The host cannot tell.
inline uint64 allocation_start(const cpu_stream&, const footprint&) { return unknown_start; }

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
  const bool spans_output = pointer.spans(output, item_bytes);

  // A function that points beside a column most likely reads the other columns.
  const bool has_room_between = output.step >= 2 * output.run_bytes;
  if (has_room_between && !spans_output) return meet(output, {pointer.address, 1});

  if (pointer.address >= output.begin) return pointer.address < output.end();
  if (pointer.vector_end != 0) return pointer.vector_end > output.begin;
  const uint64 distance = output.begin - pointer.address;
  if (items > 1 && distance < stencil_reach_bytes) return true;
  if (!spans_output && distance >= static_cast<uint64>(items) * item_bytes) return false;

  // A table that was merely allocated before the output must not slow the call.
  const uint64 start = allocation_start(stream, output);
  if (start == unknown_start || pointer.address == start) return true;
  return pointer.address > start && (spans_output || output.begin % pool_alignment != 0);
}

}  // namespace lanefold::detail
