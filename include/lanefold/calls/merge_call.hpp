// From the arguments of a merge or a set operation to its job.
#pragma once

#include <lanefold/algorithms/merge/merge/host.hpp>
#include <lanefold/algorithms/merge/merge/kernel.hpp>
#include <lanefold/algorithms/merge/path_schedule.hpp>
#include <lanefold/algorithms/merge/set/host.hpp>
#include <lanefold/algorithms/merge/set/kernel.hpp>
#include <lanefold/calls/open_ended.hpp>
#include <lanefold/calls/order.hpp>

namespace lanefold::detail {

// True if there is no mistake in two inputs and their output.
template <class Backend, class A, class B, class Out>
constexpr bool can_merge() {
  if constexpr (report<find_input_mistake<Backend, int64, input_type<A>, input_type<B>>()>()) {
    using item = value_of<input_type<A>>;
    constexpr bool are_alike = is_same<item, value_of<input_type<B>>>;
    static_assert(are_alike,
                  "lanefold: both inputs must have items of one type; convert one with a transform_iterator");
    return are_alike && report<first_mistake({output_mistake<output_type<Out>, item>,
                                              narrowing_mistake<output_type<Out>, item>})>();
  } else {
    return false;
  }
}

// Likewise with the order and the options.
template <class Backend, class A, class B, class Out, class Less, class... Options>
constexpr bool can_merge_keys() {
  if constexpr (can_merge<Backend, A, B, Out>()) {
    using Key = value_of<input_type<A>>;
    return report<first_mistake({find_order_mistake<mistake::sort_order, order_type<Key, Less>, Key, Key>(),
                                 scratch_option_mistake<Options...>})>();
  } else {
    return false;
  }
}

template <class A, class B>
two_inputs<input_type<A>, input_type<B>> inputs_to_merge(const A& a, const B& b) {
  return {native_input(a), native_input(b)};
}

template <class... Options>
auto path_terms(input_cut counts, const Options&... options) {
  check_input_counts(counts.left, counts.right);
  const int64 count = counts.left + counts.right;
  return terms_of(count, options...).with({count, counts.left, counts.right});
}

// Without values, `values` and `out` are no_values.
template <class Backend, class Keys, class OutKeys, class Values, class Out, class Less, class... Options>
void run_merge(const Backend& backend, const Keys& keys, const OutKeys& out_keys, const Values& values,
               const Out& out, input_cut counts, const Less& order, const Options&... options) {
  using Key = typename Keys::item;
  const merge_job<Keys, OutKeys, Values, Out, order_type<Key, Less>> job{
      keys, out_keys, values, out, native_order<Key>(order), counts};
  const auto run = [&](const auto&... others) {
    detail::dispatch(backend, job, path_scheduler(job.shape()), path_terms(counts, options...),
                     operand{keys.left, counts.left, operand_role::sorted},
                     operand{keys.right, counts.right, operand_role::sorted}, captures_of(order), others...);
  };
  if constexpr (has_values<Values>) {
    run(operand{values.left, counts.left, operand_role::looked_up_input},
        operand{values.right, counts.right, operand_role::looked_up_input},
        operand{out_keys, every_item, operand_role::result_keys},
        operand{out, every_item, operand_role::results});
  } else {
    run(operand{out_keys, every_item, operand_role::results});
  }
}

template <int Keeps, class Backend, class A, class B, class Out, class OutCount, class Less, class... Options>
void run_set_operation(const Backend& backend, const A& a, const B& b, input_cut counts, const Out& out,
                       const OutCount& out_count, const Less& order, const Options&... options) {
  if constexpr (can_merge_keys<Backend, A, B, Out, Less, Options...>()) {
    if constexpr (report<count_output_mistake<output_type<OutCount>>>()) {
      using Keys = decltype(inputs_to_merge(a, b));
      using Key = typename Keys::item;
      set_job<Keeps, Keys, output_type<Out>, output_type<OutCount>, order_type<Key, Less>> job{
          inputs_to_merge(a, b), bounded(out), native_iterator(out_count), native_order<Key>(order), counts};
      dispatch_open_ended(backend, job, path_scheduler(job.shape()), path_terms(counts, options...),
                          operand{job.keys.left, counts.left, operand_role::sorted},
                          operand{job.keys.right, counts.right, operand_role::sorted},
                          open_ended(job.out, job.out_count, job.most_results(), operand_role::results,
                                     fewest_in_set(Keeps, counts)),
                          operand{job.out_count, 1, operand_role::result_count}, captures_of(order));
    }
  }
}

}  // namespace lanefold::detail
