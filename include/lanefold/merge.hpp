// Merges and set operations of two sorted inputs. docs/merges.md states the semantics.
#pragma once

#include <lanefold/calls/merge_call.hpp>
#include <lanefold/calls/ranges.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {

// `out` gets the items of both inputs in order. Of equal ones, those of `a` come first.
template <class Backend, class A, class B, class Out, class Less = less, class... Options>
  requires detail::direct_call<Backend, A, B, Out, Less>
void merge(Backend backend, A a, detail::integer_argument a_count, B b, detail::integer_argument b_count,
           Out out, Less order = {}, Options... options) {
  using namespace detail;
  if constexpr (can_merge_keys<Backend, A, B, Out, Less, Options...>()) {
    run_merge(backend, inputs_to_merge(a, b), native_iterator(out), no_values{}, no_values{},
              {a_count, b_count}, order, options...);
  }
}

// A merge of the keys, in which each takes its item along.
template <class Backend, class AKeys, class A, class BKeys, class B, class OutKeys, class Out,
          class Less = less, class... Options>
  requires detail::direct_call<Backend, AKeys, A, BKeys, B, OutKeys, Out, Less>
void merge_by_key(Backend backend, AKeys a_keys, A a, detail::integer_argument a_count, BKeys b_keys, B b,
                  detail::integer_argument b_count, OutKeys out_keys, Out out, Less order = {},
                  Options... options) {
  using namespace detail;
  if constexpr (can_merge_keys<Backend, AKeys, BKeys, OutKeys, Less, Options...>() &&
                can_merge<Backend, A, B, Out>()) {
    run_merge(backend, inputs_to_merge(a_keys, b_keys), native_iterator(out_keys), inputs_to_merge(a, b),
              native_iterator(out), {a_count, b_count}, order, options...);
  }
}

// In the set operations, a key has m copies in `a` and n in `b`, and *out_count is the number of results.

// Keeps all m, and then the last max(n - m, 0) of `b`.
template <class Backend, class A, class B, class Out, class OutCount, class Less = less, class... Options>
  requires detail::direct_call<Backend, A, B, Out, OutCount, Less>
void set_union(Backend backend, A a, detail::integer_argument a_count, B b, detail::integer_argument b_count,
               Out out, OutCount out_count, Less order = {}, Options... options) {
  detail::run_set_operation<detail::union_keeps>(backend, a, b, {a_count, b_count}, out, out_count, order,
                                                 options...);
}

// Keeps the first min(m, n) of `a`.
template <class Backend, class A, class B, class Out, class OutCount, class Less = less, class... Options>
  requires detail::direct_call<Backend, A, B, Out, OutCount, Less>
void set_intersection(Backend backend, A a, detail::integer_argument a_count, B b,
                      detail::integer_argument b_count, Out out, OutCount out_count, Less order = {},
                      Options... options) {
  detail::run_set_operation<detail::intersection_keeps>(backend, a, b, {a_count, b_count}, out, out_count,
                                                        order, options...);
}

// Keeps the last max(m - n, 0) of `a`.
template <class Backend, class A, class B, class Out, class OutCount, class Less = less, class... Options>
  requires detail::direct_call<Backend, A, B, Out, OutCount, Less>
void set_difference(Backend backend, A a, detail::integer_argument a_count, B b,
                    detail::integer_argument b_count, Out out, OutCount out_count, Less order = {},
                    Options... options) {
  detail::run_set_operation<detail::difference_keeps>(backend, a, b, {a_count, b_count}, out, out_count,
                                                      order, options...);
}

// Keeps the last |m - n| of the input that has more.
template <class Backend, class A, class B, class Out, class OutCount, class Less = less, class... Options>
  requires detail::direct_call<Backend, A, B, Out, OutCount, Less>
void set_symmetric_difference(Backend backend, A a, detail::integer_argument a_count, B b,
                              detail::integer_argument b_count, Out out, OutCount out_count, Less order = {},
                              Options... options) {
  detail::run_set_operation<detail::symmetric_difference_keeps>(backend, a, b, {a_count, b_count}, out,
                                                                out_count, order, options...);
}

LANEFOLD_TAKES_RANGES(merge)
LANEFOLD_TAKES_RANGES(merge_by_key)
LANEFOLD_TAKES_RANGES(set_union)
LANEFOLD_TAKES_RANGES(set_intersection)
LANEFOLD_TAKES_RANGES(set_difference)
LANEFOLD_TAKES_RANGES(set_symmetric_difference)

}  // namespace lanefold
