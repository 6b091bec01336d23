// The arguments of a sort or a top-k, and the mistakes in their types.
#pragma once

#include <lanefold/algorithms/framework/index_limit.hpp>
#include <lanefold/algorithms/sort/merge_sort/job.hpp>
#include <lanefold/calls/dispatch.hpp>
#include <lanefold/calls/order.hpp>
#include <lanefold/calls/segment_kinds.hpp>
#include <lanefold/calls/stored_type.hpp>
#include <lanefold/iterators/counting.hpp>

namespace lanefold::detail {

// An input and its output, before their types have been checked. Indices may go to any type that holds them.
template <class In, class Out, bool AreIndices = false>
struct sorted_pair {
  In in;
  Out out;
};

template <class Out, class Item>
inline constexpr bool gives_items_back = access::is_readable<Out>() && is_same<value_of<Out>, Item>;

template <class In, class Out>
sorted_pair<input_type<In>, output_type<Out>> pair_to_sort(const In& in, const Out& out) {
  return {native_input(in), native_iterator(out)};
}

// Whether a sort uses its inputs, which come each with its output, as its second buffers.
template <bool IsAllowed, class In, class Out, class... Others>
constexpr bool overwrites_all() {
  if constexpr (!IsAllowed || !is_pointer<output_type<In>>) {
    return false;
  } else if constexpr (sizeof...(Others) > 0) {
    return overwrites_all<true, In, Out>() && overwrites_all<true, Others...>();
  } else {
    using Item = value_of<input_type<In>>;
    return is_same<output_type<In>, Item*> && gives_items_back<output_type<Out>, Item>;
  }
}

template <bool Overwrites, class In, class Out>
auto pair_to_overwrite_if(const In& in, const Out& out) {
  if constexpr (Overwrites) {
    return sorted_pair<output_type<In>, output_type<Out>>{native_iterator(in), native_iterator(out)};
  } else {
    return pair_to_sort(in, out);
  }
}

template <class... Options>
inline constexpr bool allows_overwriting = (is_same<Options, overwrite_input_t> || ...);

// Besides scratch, each of these calls has one option.
template <class Own, class... Options>
constexpr bool are_sort_options() {
  constexpr int own = (0 + ... + is_same<Options, Own>);
  constexpr int scratches = (0 + ... + is_same<Options, scratch>);
  return own <= 1 && scratches <= 1 && own + scratches == sizeof...(Options);
}

template <class Out, class Count>
auto indices_to_sort(const Out& out, const Count& count) {
  using stored = stored_type<output_type<Out>>;
  if constexpr (is_count<Count>) check_indices_fit(number_of<stored>(), bound_of(count));
  using indices = counting_iterator<conditional<is_integer<stored>, stored, int64>>;
  return sorted_pair<indices, output_type<Out>, true>{indices{}, native_iterator(out)};
}

template <class Backend, class Count, class In, class Out, bool AreIndices>
constexpr mistake find_pair_mistake(type_tag<sorted_pair<In, Out, AreIndices>>) {
  if constexpr (constexpr mistake found = find_input_mistake<Backend, Count, In>(); found != mistake::none) {
    return found;
  } else {
    return first_mistake(
        {output_mistake<Out, value_of<In>>,
         unless(AreIndices || !is_narrowed<stored_type<Out>, value_of<In>>(), mistake::narrowing_sort)});
  }
}

template <class Backend, class Count>
constexpr mistake find_pair_mistake(type_tag<no_values>) {
  return mistake::none;
}

template <class Backend, class Count, class Keys, class Values>
inline constexpr mistake sort_mistake =
    first_mistake({find_pair_mistake<Backend, Count>(type_tag<Keys>{}),
                   find_pair_mistake<Backend, Count>(type_tag<Values>{})});

template <class Segments, class Count, bool TakesRanges = false>
constexpr mistake find_sorted_segments_mistake() {
  if constexpr (is_same<Segments, whole_input>) {
    return mistake::none;
  } else {
    return first_mistake({unless((has_borders<Segments> || (TakesRanges && has_ranges<Segments>)) &&
                                     segment_kind<Segments>::exists,
                                 mistake::sorted_segments),
                          unless(integer_like<Count>, mistake::fixed_count)});
  }
}

}  // namespace lanefold::detail
