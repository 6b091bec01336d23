// The types of a call to any scan or reduce, and what is wrong with them.
#pragma once

#include <lanefold/algorithms/fold/reversed/host.hpp>
#include <lanefold/algorithms/fold/reversed/kernel.hpp>
#include <lanefold/calls/accumulator.hpp>
#include <lanefold/calls/arguments.hpp>
#include <lanefold/calls/mistakes.hpp>
#include <lanefold/operators/associativity.hpp>

namespace lanefold::detail {

// What is folded apart, which decides the options that a call takes.
enum class fold_scope { whole, segments, runs };

template <class... Options>
inline constexpr bool is_reversed = is_one_of<reverse_t, Options...>;

template <class... Options, class Job>
auto in_direction(const Job& job) {
  if constexpr (is_reversed<Options...>) {
    return reversed_job<Job>{job};
  } else {
    return job;
  }
}

template <fold_kind Kind, fold_scope Scope, class Backend, class GivenIn, class GivenOut, class Count,
          class GivenOp, class GivenInit, class... Options>
struct fold_call {
  using in = input_type<GivenIn>;
  using out = output_type<GivenOut>;
  using op = operator_type<GivenOp>;
  using init = decltype(native_init(declval<GivenInit>()));
  using init_items = plain<decltype(init_iterator(declval<init>()))>;
  using total = decltype(total_among(declval<Options>()...));
  using accumulator = accumulator_type<typename accumulator_among<Options...>::type, op, value_of<in>,
                                       value_of<init_items>, stored_type<out>, stored_type<total>>;

  static constexpr bool options_are_known() {
    constexpr int totals = (0 + ... + is_total_option<Options>);
    constexpr int accumulators = (0 + ... + is_accumulator_option<Options>);
    constexpr int scratches = (0 + ... + is_same<Options, scratch>);
    constexpr int equalities = (0 + ... + is_key_equal_option<Options>);
    constexpr int reversals = (0 + ... + is_same<Options, reverse_t>);
    constexpr bool scans = Kind != fold_kind::reduce;
    return (is_option<Options> && ...) && totals <= (scans && Scope != fold_scope::runs ? 1 : 0) &&
           reversals <= (scans ? 1 : 0) && equalities <= (Scope == fold_scope::runs ? 1 : 0) &&
           accumulators <= 1 && scratches <= 1;
  }

  static constexpr bool init_fits() {
    if constexpr (!has_init<init>) {
      return true;
    } else if constexpr (!access::is_readable<init_items>() ||
                         (is_per_segment<init> && Scope != fold_scope::segments)) {
      return false;
    } else if constexpr (is_same<GivenInit, value_of<init_items>> && random_access<GivenInit> &&
                         !is_same<GivenInit, value_of<in>>) {
      return false;  // An iterator without future() around it.
    } else {
      return is_convertible<accumulator, value_of<init_items>>;
    }
  }

  static constexpr mistake find_mistake() {
    if constexpr (!backend<Backend>) {
      return mistake::backend;
    } else if constexpr (!is_count<Count>) {
      return mistake::count;
    } else if constexpr (is_option<GivenOp> || is_option<GivenInit>) {
      return mistake::option_misplaced;
    } else if constexpr (looks_like_init<GivenOp, value_of<in>>) {
      return mistake::init_before_operator;
    } else if constexpr (!options_are_known()) {
      return mistake::option_unknown;
    } else if constexpr (is_reversed<Options...> && !integer_like<Count>) {
      return mistake::fixed_count;
    } else if constexpr (!access::is_readable<in>()) {
      return mistake::input;
    } else if constexpr (Kind == fold_kind::exclusive_scan && !has_init<init>) {
      return mistake::exclusive_without_init;
    } else if constexpr (!item<value_of<in>> || !item<accumulator>) {
      return mistake::item;
    } else if constexpr (!init_fits()) {
      return mistake::init;
    } else if constexpr (!is_convertible<accumulator, value_of<in>>) {
      return mistake::accumulator;
    } else if constexpr (is_not_associative<unmarked_type<op>, accumulator>) {
      return mistake::not_associative;
    } else if constexpr (!accepts_result<accumulator*, unmarked_type<op>, accumulator, accumulator>()) {
      return mistake::fold_operator;
    } else if constexpr (!access::accepts<out, accumulator>()) {
      return mistake::output;
    } else if constexpr (!access::accepts<total, accumulator>()) {
      return mistake::total;
    } else {
      return mistake::none;
    }
  }
};

}  // namespace lanefold::detail
