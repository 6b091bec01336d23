// Questions about a sequence. All but count_if stop once the answer is known. docs/everyday.md states the
// semantics.
#pragma once

#include <lanefold/algorithms/find/host.hpp>
#include <lanefold/algorithms/find/kernel.hpp>
#include <lanefold/algorithms/find/schedule.hpp>
#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/calls/order.hpp>
#include <lanefold/calls/predicates.hpp>
#include <lanefold/iterators/transform.hpp>
#include <lanefold/iterators/zip.hpp>
#include <lanefold/reduce.hpp>

namespace lanefold {
namespace detail {

template <bool TestsNeighbours, class Backend, class In, class Test, class OutIndex, class OutFound,
          class Count, class... Options>
void find_first(const Backend& backend, const In& in, const Test& test, const OutIndex& out_index,
                const OutFound& out_found, const Count& count, const Options&... options) {
  if constexpr (report<first_mistake({count_output_mistake<OutIndex>, output_mistake<OutFound, bool>,
                                      scratch_option_mistake<Options...>})>()) {
    const find_job<TestsNeighbours, In, Test, decltype(exact_output(out_index)), OutFound> job{
        in, test, exact_output(out_index), out_found};
    detail::dispatch(backend, job, find_scheduler(access::packets<In>()), terms_of(count, options...),
                     operand{in, every_item, operand_role::input},
                     operand{out_index, 1, operand_role::result_indices},
                     operand{out_found, 1, operand_role::results}, captures_of(test));
  }
}

// An output that is told whether there was a hit, and stores whether there was none.
template <class Out>
auto if_not_found(const Out& out) {
  return transform_output_iterator(native_iterator(out), logical_not{});
}

template <class Side, class Equal>
struct is_mismatch {
  Equal are_equal;

  LANEFOLD_CALLS_USER_CODE
  template <class A, class B>
  LANEFOLD_HOST_DEVICE bool operator()(const tuple<A, B>& pair) const {
    return !Side::test(are_equal, get<0>(pair), get<1>(pair));
  }
};

template <class Backend, class In, class OutIndex, class OutFound, class Count, class Less, class... Options>
void find_descent(const Backend& backend, const In& in, const OutIndex& out_index, const OutFound& out_found,
                  const Count& count, const Less& order, const Options&... options) {
  if constexpr (report<find_input_mistake<Backend, Count, In>()>()) {
    using Key = value_of<In>;
    using Order = order_type<Key, Less>;
    if constexpr (report<find_order_mistake<mistake::sort_order, Order, Key, Key>()>()) {
      const is_descent<side_of<Backend>, Order> test{native_order<Key>(order)};
      find_first<true>(backend, in, test, out_index, out_found, count, options...);
    }
  }
}

}  // namespace detail

// *out_index is the index of the first item for which the predicate holds, or else the count.
template <class Backend, class In, class OutIndex, class Count, class Predicate = identity, class... Options>
  requires detail::direct_call<Backend, In, OutIndex, Predicate>
void find_if(Backend backend, In in, OutIndex out_index, Count count, Predicate predicate = {},
             Options... options) {
  using namespace detail;
  if constexpr (report<find_predicate_mistake<Backend, Count, Predicate, In>()>()) {
    find_first<false>(backend, native_input(in), native_operator(predicate), native_iterator(out_index),
                      discard_iterator{}, count, options...);
  }
}

// *out is whether the predicate holds for some item.
template <class Backend, class In, class Out, class Count, class Predicate = identity, class... Options>
  requires detail::direct_call<Backend, In, Out, Predicate>
void any_of(Backend backend, In in, Out out, Count count, Predicate predicate = {}, Options... options) {
  using namespace detail;
  if constexpr (report<find_predicate_mistake<Backend, Count, Predicate, In>()>()) {
    find_first<false>(backend, native_input(in), native_operator(predicate), discard_iterator{},
                      native_iterator(out), count, options...);
  }
}

template <class Backend, class In, class Out, class Count, class Predicate = identity, class... Options>
  requires detail::direct_call<Backend, In, Out, Predicate>
void none_of(Backend backend, In in, Out out, Count count, Predicate predicate = {}, Options... options) {
  lanefold::any_of(backend, in, detail::if_not_found(out), count, predicate, options...);
}

template <class Backend, class In, class Out, class Count, class Predicate = identity, class... Options>
  requires detail::direct_call<Backend, In, Out, Predicate>
void all_of(Backend backend, In in, Out out, Count count, Predicate predicate = {}, Options... options) {
  using namespace detail;
  if constexpr (report<find_predicate_mistake<Backend, Count, Predicate, In>()>())
    lanefold::none_of(backend, in, out, count, fails_for<Backend>(predicate), options...);
}

// *out is whether are_equal(a[i], b[i]) holds for every i.
template <class Backend, class A, class B, class Out, class Count, class Equal = equal_to, class... Options>
  requires detail::direct_call<Backend, A, B, Out, Equal>
void equal(Backend backend, A a, B b, Out out, Count count, Equal are_equal = {}, Options... options) {
  using namespace detail;
  using test = operator_type<Equal>;
  if constexpr (!report<find_input_mistake<Backend, Count, input_type<A>, input_type<B>>()>()) {
    return;
  } else if constexpr (report<find_test_mistake<mistake::equality, test, value_of<input_type<A>>,
                                                value_of<input_type<B>>>()>()) {
    find_first<false>(backend, zip_iterator(native_input(a), native_input(b)),
                      is_mismatch<side_of<Backend>, test>{native_operator(are_equal)}, discard_iterator{},
                      if_not_found(out), count, options...);
  }
}

// *out is whether no item goes before its predecessor, in the order that the sorts use.
template <class Backend, class In, class Out, class Count, class Less = less, class... Options>
  requires detail::direct_call<Backend, In, Out, Less>
void is_sorted(Backend backend, In in, Out out, Count count, Less order = {}, Options... options) {
  using namespace detail;
  find_descent(backend, native_input(in), discard_iterator{}, if_not_found(out), count, order, options...);
}

// *out_index is the index of the first item that does, or else the count.
template <class Backend, class In, class OutIndex, class Count, class Less = less, class... Options>
  requires detail::direct_call<Backend, In, OutIndex, Less>
void is_sorted_until(Backend backend, In in, OutIndex out_index, Count count, Less order = {},
                     Options... options) {
  using namespace detail;
  find_descent(backend, native_input(in), native_iterator(out_index), discard_iterator{}, count, order,
               options...);
}

// *out_count is how many items the predicate holds for.
template <class Backend, class In, class OutCount, class Count, class Predicate = identity, class... Options>
  requires detail::direct_call<Backend, In, OutCount, Predicate>
void count_if(Backend backend, In in, OutCount out_count, Count count, Predicate predicate = {},
              Options... options) {
  using namespace detail;
  if constexpr (report<first_mistake({find_predicate_mistake<Backend, Count, Predicate, In>(),
                                      count_output_mistake<output_type<OutCount>>,
                                      scratch_option_mistake<Options...>})>()) {
    lanefold::reduce(backend, transform_iterator(native_input(in), holds_for<Backend>(predicate)),
                     exact_output(native_iterator(out_count)), count, plus{}, no_init, accumulator<int64>,
                     options...);
  }
}

LANEFOLD_TAKES_RANGES(find_if)
LANEFOLD_TAKES_RANGES(any_of)
LANEFOLD_TAKES_RANGES(none_of)
LANEFOLD_TAKES_RANGES(all_of)
LANEFOLD_TAKES_RANGES(equal)
LANEFOLD_TAKES_RANGES(is_sorted)
LANEFOLD_TAKES_RANGES(is_sorted_until)
LANEFOLD_TAKES_RANGES(count_if)

}  // namespace lanefold
