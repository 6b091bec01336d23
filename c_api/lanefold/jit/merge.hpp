// Builds merges, set operations, repeats and batched copies.
#pragma once

#include <lanefold/jit/algorithms.hpp>

namespace lanefold::jit {

namespace detail {

inline plan build_set_operation(const target& where, const char* algorithm, const iterator& a,
                                const size& a_count, const iterator& b, const size& b_count,
                                const iterator& out, const iterator& out_count, const op& order) {
  return members(where)
      .input("a", a)
      .slot("a_count", a_count)
      .input("b", b)
      .slot("b_count", b_count)
      .output("out", out)
      .output("out_count", out_count)
      .function("less", order)
      .build(algorithm);
}

}  // namespace detail

// The count of a call of a merge or a set operation is the sum of `a_count` and `b_count`.

[[nodiscard]] inline plan build_merge(const target& where, const iterator& a, const size& a_count,
                                      const iterator& b, const size& b_count, const iterator& out,
                                      const op& order = less{}) {
  return detail::members(where)
      .input("a", a)
      .slot("a_count", a_count)
      .input("b", b)
      .slot("b_count", b_count)
      .output("out", out)
      .function("less", order)
      .build("merge");
}

[[nodiscard]] inline plan build_merge_by_key(const target& where, const iterator& a_keys, const iterator& a,
                                             const size& a_count, const iterator& b_keys, const iterator& b,
                                             const size& b_count, const iterator& out_keys,
                                             const iterator& out, const op& order = less{}) {
  return detail::members(where)
      .input("a_keys", a_keys)
      .input("a", a)
      .slot("a_count", a_count)
      .input("b_keys", b_keys)
      .input("b", b)
      .slot("b_count", b_count)
      .output("out_keys", out_keys)
      .output("out", out)
      .function("less", order)
      .build("merge_by_key");
}

// Results of a set operation that do not fit their output are counted, but not written.

[[nodiscard]] inline plan build_set_union(const target& where, const iterator& a, const size& a_count,
                                          const iterator& b, const size& b_count, const iterator& out,
                                          const iterator& out_count, const op& order = less{}) {
  return detail::build_set_operation(where, "set_union", a, a_count, b, b_count, out, out_count, order);
}

[[nodiscard]] inline plan build_set_intersection(const target& where, const iterator& a, const size& a_count,
                                                 const iterator& b, const size& b_count, const iterator& out,
                                                 const iterator& out_count, const op& order = less{}) {
  return detail::build_set_operation(where, "set_intersection", a, a_count, b, b_count, out, out_count,
                                     order);
}

[[nodiscard]] inline plan build_set_difference(const target& where, const iterator& a, const size& a_count,
                                               const iterator& b, const size& b_count, const iterator& out,
                                               const iterator& out_count, const op& order = less{}) {
  return detail::build_set_operation(where, "set_difference", a, a_count, b, b_count, out, out_count, order);
}

[[nodiscard]] inline plan build_set_symmetric_difference(const target& where, const iterator& a,
                                                         const size& a_count, const iterator& b,
                                                         const size& b_count, const iterator& out,
                                                         const iterator& out_count,
                                                         const op& order = less{}) {
  return detail::build_set_operation(where, "set_symmetric_difference", a, a_count, b, b_count, out,
                                     out_count, order);
}

// A call's count is the number of results, to which the first `in_count` counts must add up.
[[nodiscard]] inline plan build_repeat(const target& where, const iterator& in, const iterator& counts,
                                       const size& in_count, const iterator& out) {
  return detail::members(where)
      .input("in", in)
      .input("counts", counts)
      .slot("in_count", in_count)
      .output("out", out)
      .build("repeat");
}

// The items of `sources` and `destinations` are pointers. A call's count is the number of ranges.
[[nodiscard]] inline plan build_batched_copy(const target& where, const iterator& sources,
                                             const iterator& destinations, const iterator& counts) {
  return detail::members(where)
      .input("sources", sources)
      .input("destinations", destinations)
      .input("counts", counts)
      .build("batched_copy");
}

}  // namespace lanefold::jit
