// Finds the first thing wrong with a call's types, so that the user reads one message instead of a cascade.
#pragma once

#include <initializer_list>
#include <type_traits>

#include <lanefold/backends/backend.hpp>
#include <lanefold/backends/host.hpp>
#include <lanefold/backends/scratch_query.hpp>
#include <lanefold/calls/arguments.hpp>
#include <lanefold/calls/stored_type.hpp>
#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

inline constexpr int max_item_bytes = 512;
inline constexpr int max_item_alignment = 256;

enum class mistake {
  none,
  backend,
  arguments,
  option_misplaced,
  init_before_operator,
  option_unknown,
  input,
  item,
  exclusive_without_init,
  init,
  accumulator,
  fold_operator,
  not_associative,
  transform_operator,
  output,
  total,
  count,
  fixed_count,
  only_scratch,
  segments,
  flags,
  predicate,
  equality,
  key_equal_misplaced,
  commutative_misplaced,
  ordering,
  visitor,
  count_output,
  bins,
  samples,
  unordered_items,
  sort_order,
  narrowing_sort,
  narrowing,
  sorted_segments,
  radix_keys,
  radix_options,
  sort_options,
  radix_order,
  indices,
  sequence,
};

// True if there is no mistake.
template <mistake Found>
constexpr bool report() {
  static_assert(Found != mistake::backend,
                "lanefold: the first argument must be a back end, such as cuda_backend{} or host_backend{}");
  static_assert(Found != mistake::arguments,
                "lanefold: transform takes (back end, inputs..., output, count, op)");
  static_assert(Found != mistake::option_misplaced,
                "lanefold: options come after the operator and init; write lanefold::no_init for no init");
  static_assert(Found != mistake::init_before_operator,
                "lanefold: the operator comes before init, as in (..., count, lanefold::plus{}, init)");
  static_assert(Found != mistake::option_unknown,
                "lanefold: after init come only accumulator<T>, scratch(...), a scan's reversed, and with "
                "keys key_equal(...) or else a scan's total(...), once each");
  static_assert(Found != mistake::input,
                "lanefold: an input must be a random-access iterator that can be read");
  static_assert(
      Found != mistake::item,
      "lanefold: items must be trivially copyable, of at most 512 bytes and aligned to at most 256");
  static_assert(Found != mistake::exclusive_without_init, "lanefold: an exclusive scan needs an init");
  static_assert(Found != mistake::init,
                "lanefold: init must be a value that converts to the accumulator, or future(iterator) to "
                "one, or with segments by position per_segment(iterator)");
  static_assert(Found != mistake::accumulator,
                "lanefold: the input's items do not convert to the accumulator");
  static_assert(Found != mistake::fold_operator,
                "lanefold: the operator must take two accumulators and give something that converts to one");
  static_assert(
      Found != mistake::not_associative,
      "lanefold: the operator is not associative, as that of a scan or reduce must be; to subtract or "
      "divide, fold with plus or multiplies first");
  static_assert(Found != mistake::transform_operator,
                "lanefold: the operator cannot be called with one item of each input");
  static_assert(Found != mistake::output,
                "lanefold: the output must be a random-access iterator that the results can be written to, "
                "and not a vector<bool>'s");
  static_assert(Found != mistake::total, "lanefold: the accumulator cannot be written to total's iterator");
  static_assert(Found != mistake::count,
                "lanefold: the count must be an integer, or future_count(iterator, bound) over one");
  static_assert(Found != mistake::fixed_count,
                "lanefold: segmented calls, reversed scans and top-k take no future count");
  static_assert(Found != mistake::only_scratch, "lanefold: this algorithm's only option is scratch(...)");
  static_assert(Found != mistake::segments,
                "lanefold: segments must be offset_segments, range_segments or row_segments over integers, "
                "fixed_segments or "
                "column_segments");
  static_assert(Found != mistake::flags,
                "lanefold: the flags must be an input of items that convert to bool");
  static_assert(Found != mistake::predicate, "lanefold: the predicate must take one item and give a bool");
  static_assert(Found != mistake::equality, "lanefold: the equality must take two keys and give a bool");
  static_assert(
      Found != mistake::key_equal_misplaced,
      "lanefold: key_equal(...) follows the init of a scan or reduce by key; here, give the function itself");
  static_assert(
      Found != mistake::commutative_misplaced,
      "lanefold: commutative(...) marks an operator, not an equality, order or predicate; leave it out");
  static_assert(Found != mistake::ordering,
                "lanefold: the ordering must compare a sorted item with a query and give a bool");
  static_assert(Found != mistake::visitor, "lanefold: the function cannot be called with an item");
  static_assert(Found != mistake::count_output,
                "lanefold: counts and indices need an output that a 64-bit integer can be written to");
  static_assert(Found != mistake::bins, "lanefold: bins must be even_bins or bin_edges over real numbers");
  static_assert(Found != mistake::samples, "lanefold: a histogram's samples must be real numbers");
  static_assert(Found != mistake::unordered_items, "lanefold: the items cannot be compared with <");
  static_assert(Found != mistake::sort_order, "lanefold: the order must take two keys and give a bool");
  static_assert(Found != mistake::narrowing_sort,
                "lanefold: a sort's output would narrow its keys or values; the arguments come in the order "
                "keys, values, sorted keys, sorted values");
  static_assert(Found != mistake::narrowing,
                "lanefold: an output of ordered keys or values would narrow them; to do that on purpose, "
                "write through a transform_output_iterator");
  static_assert(
      Found != mistake::sorted_segments,
      "lanefold: a sort's segments must be offset_segments over integers, or fixed_segments; all but a "
      "top-k also take range_segments");
  static_assert(
      Found != mistake::radix_keys,
      "lanefold: a radix sort's keys must be real numbers, enums, or tuples of those in at most 32 bytes");
  static_assert(Found != mistake::sort_options,
                "lanefold: a sort's options are overwrite_input and scratch(...), once each");
  static_assert(Found != mistake::radix_options,
                "lanefold: a radix sort's options are bit_range(...) and scratch(...), once each");
  static_assert(Found != mistake::radix_order,
                "lanefold: a radix sort takes sort_order::ascending or sort_order::descending; for an order "
                "such as greater{}, call sort");
  static_assert(Found != mistake::indices, "lanefold: the indices of a gather or scatter must be integers");
  static_assert(Found != mistake::sequence, "lanefold: a sequence's start and step must be numbers");
  return Found == mistake::none;
}

constexpr mistake unless(bool is_right, mistake found) { return is_right ? mistake::none : found; }

constexpr mistake first_mistake(std::initializer_list<mistake> candidates) {
  for (const mistake found : candidates) {
    if (found != mistake::none) return found;
  }
  return mistake::none;
}

template <class Backend>
concept backend = runs_kernels<Backend> || is_same<Backend, host_backend> || is_scratch_query<Backend>;

// Tuples and pairs qualify too, although their assignment is not trivial.
template <class T>
concept item =
    std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T> &&
    std::is_copy_assignable_v<T> && sizeof(T) <= max_item_bytes && alignof(T) <= max_item_alignment;

// What can be wrong with any call that reads `Inputs`. Its other checks may assume that nothing is.
template <class Backend, class Count, class... Inputs>
constexpr mistake find_input_mistake() {
  if constexpr (!backend<Backend>) {
    return mistake::backend;
  } else if constexpr (!is_count<Count>) {
    return mistake::count;
  } else if constexpr (!(access::is_readable<Inputs>() && ...)) {
    return mistake::input;
  } else {
    return unless((item<value_of<Inputs>> && ...), mistake::item);
  }
}

// Whether what was given as a fold's operator is meant as its init, which Thrust takes first.
template <class Op, class Item>
inline constexpr bool looks_like_init = is_number<Op> || is_one_of<Op, Item, no_init_t>;
template <class Iterator, class Item>
inline constexpr bool looks_like_init<future<Iterator>, Item> = true;

template <class... Options>
inline constexpr mistake scratch_option_mistake =
    unless(sizeof...(Options) <= 1 && (is_same<Options, scratch> && ...), mistake::only_scratch);

template <class Out, class Value>
inline constexpr mistake output_mistake = unless(access::accepts<Out, Value>(), mistake::output);

template <class Out, class Value>
inline constexpr mistake narrowing_mistake =
    unless(!is_narrowed<stored_type<Out>, Value>(), mistake::narrowing);

template <class Out>
inline constexpr mistake count_output_mistake = unless(access::accepts<Out, int64>(), mistake::count_output);

// What can be wrong with an equality, an order or a predicate. `Unfit` says that it cannot take the arguments
// and give a bool.
template <mistake Unfit, class Function, class... Arguments>
constexpr mistake find_test_mistake() {
  if constexpr (!is_same<Function, unmarked_type<Function>>) {
    return mistake::commutative_misplaced;
  } else if constexpr (is_key_equal_option<Function>) {
    return mistake::key_equal_misplaced;
  } else {
    return unless(accepts_result<bool*, Function, Arguments...>(), Unfit);
  }
}

template <class Equal, class Keys>
inline constexpr mistake equality_mistake =
    find_test_mistake<mistake::equality, Equal, value_of<Keys>, value_of<Keys>>();

}  // namespace lanefold::detail
