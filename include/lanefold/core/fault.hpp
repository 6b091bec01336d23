// How kernels, host loops, iterators and ops report bad data. See "Bad data" in docs/algorithms.md.
#pragma once

#include <lanefold/core/fault_kinds.hpp>

#if !defined(LANEFOLD_JIT)
#include <lanefold/core/fault_message.hpp>
#endif

namespace lanefold::detail {

#if defined(__CUDA_ARCH__)

// The text of a device-side assertion, which cannot hold numbers.
LANEFOLD_DEVICE const char* cause_of(fault_kind kind) {
  switch (kind) {
    case fault_kind::index_out_of_range:
      return "a gather or scatter index is out of range";
    case fault_kind::repeated_index:
      return "two items of an output have the same index";
    case fault_kind::subscript_out_of_range:
      return "an op's index is out of range";
    case fault_kind::offset_out_of_range:
      return "a segment's offset lies outside the items";
    case fault_kind::offset_decreases:
      return "a segment ends before it begins";
    case fault_kind::segments_overlap:
      return "the segments of a scan or sort overlap";
    case fault_kind::empty_segment:
      return "a segment is empty, and there is neither an init nor an identity";
    case fault_kind::short_segment:
      return "a segment has fewer than k items";
    case fault_kind::no_items:
      return "there are no items, and there is neither an init nor an identity";
    case fault_kind::parts_overlap:
      return "two parts of a partition overlap";
    case fault_kind::output_overruns:
      return "an output has too little room, so its results overlap other memory";
    case fault_kind::edge_decreases:
      return "the edges of the bins are out of order";
    case fault_kind::python_integer_overflows:
      return "a Python integer in an op needs more than 64 bits: use a NumPy integer, which wraps";
    case fault_kind::division_by_zero:
      return "an op divides a Python integer by zero";
    case fault_kind::negative_shift:
      return "an op shifts a Python integer by a negative count";
    case fault_kind::negative_power:
      return "an op raises an integer to a negative power";
    case fault_kind::failed_in_numba:
      return "an op's index is out of range, or a float in it does not fit an integer";
    case fault_kind::negative_count:
      return "a count of a repeat or a batched copy is negative";
    case fault_kind::wrong_size:
      return "the counts of a repeat do not add up to its size";
    case fault_kind::block_shape:
      return "a collective needs a one-dimensional block of whole warps, as large as its memory states";
    case fault_kind::no_team:
      return "an op can call a warp or block collective only in team_transform or team_for_each";
    case fault_kind::op_raises:
      return "an op raises an exception, or fails an assertion";
    default:
      return "a number does not fit the type that it is converted to";
  }
}

// Where the launch's caller waits for the first fault, or null. Ops and iterators have no way to a kernel's
// parameters, so each thread notes it in a word that the launcher adds to the end of shared memory. A static
// variable would shift the tiles off their alignment, even in a kernel that never reports.
#if defined(LANEFOLD_ENTRY_UNIT)
LANEFOLD_DEVICE fault*& verdict() {
  extern __shared__ fault* lanefold_shared_words[];
  uint32 bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return lanefold_shared_words[bytes / sizeof(fault*) - 1];
}
#else
LANEFOLD_DEVICE fault* verdict() { return nullptr; }
#endif

LANEFOLD_DEVICE void fail_assertion(const char* cause) {
#if defined(__CUDACC_RTC__)
  __assertfail(cause, "lanefold", 0, "", 1);
#else
  __assert_fail(cause, "lanefold", 0, "");
#endif
  __builtin_unreachable();
}

#elif defined(LANEFOLD_JIT)

// The same in the simulator. On the host it stays null.
inline fault*& verdict() {
  static thread_local fault* lanefold_verdict = nullptr;
  return lanefold_verdict;
}

#endif

// On the host it throws. A plan's kernel leaves the fault for a caller that waits, and must then go on to its
// end within the call's arrays, since other blocks may be waiting for this one. Otherwise it fails the
// stream.
LANEFOLD_HOST_DEVICE void report(const fault& found) {
#if defined(__CUDA_ARCH__)
  fault* const first = verdict();
  if (first == nullptr) fail_assertion(cause_of(found.kind));
  if (atomicCAS(reinterpret_cast<int*>(&first->kind), 0, static_cast<int>(found.kind)) == 0) *first = found;
#elif defined(LANEFOLD_JIT)
  fault* const first = verdict();
  if (first == nullptr) throw found;  // The library puts it into words.
  if (!first->exists()) *first = found;
#else
  refuse_fault(found);
#endif
}

// Whether an op may use `index` for one of `length` items. If not, that is reported.
LANEFOLD_HOST_DEVICE bool check_index(int64 index, int64 length) {
  if (static_cast<uint64>(index) < static_cast<uint64>(length)) return true;
  report({fault_kind::subscript_out_of_range, 0, index, length});
  return false;
}

}  // namespace lanefold::detail
