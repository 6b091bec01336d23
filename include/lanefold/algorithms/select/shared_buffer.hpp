// A template's outputs have no lengths, so the parts of a partition may share a buffer. Whether they meet
// there is known only with their sizes.
#pragma once

#include <lanefold/algorithms/select/job.hpp>
#include <lanefold/core/fault.hpp>

namespace lanefold::detail {

// Strided and permuted leaves are passed over, as their spans may meet where their items do not.
LANEFOLD_HOST_DEVICE bool leaves_meet(const leaf& a, int64 a_items, const leaf& b, int64 b_items) {
  if (a.is_scattered || b.is_scattered || a.holds_indices || b.holds_indices) return false;
  const uint64 a_begin = a.lowest_address(0, a_items);
  const uint64 b_begin = b.lowest_address(0, b_items);
  const uint64 a_end = a_begin + static_cast<uint64>(a_items) * a.item_bytes;
  const uint64 b_end = b_begin + static_cast<uint64>(b_items) * b.item_bytes;
  return larger(a_begin, b_begin) < smaller(a_end, b_end);
}

template <int A, int B, class Job>
LANEFOLD_HOST_DEVICE bool parts_meet(const Job& job, const part_sizes<Job::parts>& sizes) {
  bool meet = false;
  if constexpr (B < Job::parts) {
    const int64 a_items = smaller(sizes.of[A], get<A>(job.outs).capacity);
    const int64 b_items = smaller(sizes.of[B], get<B>(job.outs).capacity);
    access::for_each_leaf(get<A>(job.outs).items, [&](const leaf& a) {
      access::for_each_leaf(get<B>(job.outs).items,
                            [&](const leaf& b) { meet |= leaves_meet(a, a_items, b, b_items); });
    });
  }
  return meet;
}

// A run-time plan's outputs have lengths, by which a call is checked before it starts.
template <class Job>
LANEFOLD_HOST_DEVICE void check_parts_stay_apart([[maybe_unused]] const Job& job,
                                                 [[maybe_unused]] const part_sizes<Job::parts>& sizes) {
#if !defined(LANEFOLD_JIT)
  if (parts_meet<0, 1>(job, sizes) || parts_meet<0, 2>(job, sizes) || parts_meet<1, 2>(job, sizes)) {
    report({fault_kind::parts_overlap});
  }
#endif
}

}  // namespace lanefold::detail
