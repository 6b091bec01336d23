// Stable sorts. docs/algorithms.md states the semantics. Under nvcc this includes parts of CUB, which is slow
// to compile, so lanefold.hpp leaves it out.
#pragma once

#include <lanefold/calls/ranges.hpp>
#include <lanefold/calls/sort_call.hpp>
#include <lanefold/iterators/counting.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {
namespace detail {

template <class Order, class... Options>
inline constexpr mistake radix_sort_mistake =
    first_mistake({unless(std::is_convertible_v<Order, sort_order>, mistake::radix_order),
                   unless(are_sort_options<bit_range, Options...>(), mistake::radix_options)});

}  // namespace detail

// For any items, by `order(a, b)`: whether a goes before b. It picks the method, and takes the option
// overwrite_input.
template <class Backend, class In, class Out, class Count, class Less = less, class... Options>
  requires detail::direct_call<Backend, In, Out, Less>
void sort(Backend backend, In in, Out out, Count count, Less order = {}, Options... options) {
  using namespace detail;
  constexpr bool overwrites = overwrites_all<allows_overwriting<Options...>, In, Out>();
  if constexpr (report<unless(are_sort_options<overwrite_input_t, Options...>(), mistake::sort_options)>())
    run_chosen_sort(backend, pair_to_overwrite_if<overwrites>(in, out), no_values{}, count, order,
                    options...);
}

// Sorts the keys, and moves each item with its key.
template <class Backend, class Keys, class In, class OutKeys, class Out, class Count, class Less = less,
          class... Options>
  requires detail::direct_call<Backend, Keys, In, OutKeys, Out, Less>
void sort_by_key(Backend backend, Keys keys, In in, OutKeys out_keys, Out out, Count count, Less order = {},
                 Options... options) {
  using namespace detail;
  constexpr bool overwrites = overwrites_all<allows_overwriting<Options...>, Keys, OutKeys, In, Out>();
  if constexpr (report<unless(are_sort_options<overwrite_input_t, Options...>(), mistake::sort_options)>()) {
    run_chosen_sort(backend, pair_to_overwrite_if<overwrites>(keys, out_keys),
                    pair_to_overwrite_if<overwrites>(in, out), count, order, options...);
  }
}

// As `sort`, but always by merging.
template <class Backend, class In, class Out, class Count, class Less = less, class... Options>
  requires detail::direct_call<Backend, In, Out, Less>
void merge_sort(Backend backend, In in, Out out, Count count, Less order = {}, Options... options) {
  using namespace detail;
  if constexpr (report<scratch_option_mistake<Options...>>())
    run_merge_sort(backend, pair_to_sort(in, out), no_values{}, count, order, options...);
}

template <class Backend, class Keys, class In, class OutKeys, class Out, class Count, class Less = less,
          class... Options>
  requires detail::direct_call<Backend, Keys, In, OutKeys, Out, Less>
void merge_sort_by_key(Backend backend, Keys keys, In in, OutKeys out_keys, Out out, Count count,
                       Less order = {}, Options... options) {
  using namespace detail;
  if constexpr (report<scratch_option_mistake<Options...>>())
    run_merge_sort(backend, pair_to_sort(keys, out_keys), pair_to_sort(in, out), count, order, options...);
}

// For real numbers, enums and tuples of those. It takes the option bit_range.
template <class Backend, class In, class Out, class Count, class Order = sort_order, class... Options>
  requires detail::direct_call<Backend, In, Out>
void radix_sort(Backend backend, In in, Out out, Count count, Order order = sort_order::ascending,
                Options... options) {
  using namespace detail;
  if constexpr (report<radix_sort_mistake<Order, Options...>>())
    run_radix_sort(backend, pair_to_sort(in, out), no_values{}, count, order, options...);
}

template <class Backend, class Keys, class In, class OutKeys, class Out, class Count,
          class Order = sort_order, class... Options>
  requires detail::direct_call<Backend, Keys, In, OutKeys, Out>
void radix_sort_by_key(Backend backend, Keys keys, In in, OutKeys out_keys, Out out, Count count,
                       Order order = sort_order::ascending, Options... options) {
  using namespace detail;
  if constexpr (report<radix_sort_mistake<Order, Options...>>())
    run_radix_sort(backend, pair_to_sort(keys, out_keys), pair_to_sort(in, out), count, order, options...);
}

// out[i] = the index of the item that a sort would put at i.
template <class Backend, class In, class Out, class Count, class Less = less, class... Options>
  requires detail::direct_call<Backend, In, Out, Less>
void arg_sort(Backend backend, In in, Out out, Count count, Less order = {}, Options... options) {
  using namespace detail;
  if constexpr (report<scratch_option_mistake<Options...>>())
    run_chosen_sort(backend, pair_to_sort(in, discard_iterator{}), indices_to_sort(out, count), count, order,
                    options...);
}

// Sorts each segment by itself. Items in no segment are copied as they are.
template <class Backend, class In, class Segments, class Out, class Count, class Less = less,
          class... Options>
  requires detail::direct_call<Backend, In, Out, Less>
void segmented_sort(Backend backend, In in, Segments segments, Out out, Count count, Less order = {},
                    Options... options) {
  using namespace detail;
  run_segmented_sort(backend, pair_to_sort(in, out), no_values{}, segments, count, order, options...);
}

template <class Backend, class Keys, class In, class Segments, class OutKeys, class Out, class Count,
          class Less = less, class... Options>
  requires detail::direct_call<Backend, Keys, In, OutKeys, Out, Less>
void segmented_sort_by_key(Backend backend, Keys keys, In in, Segments segments, OutKeys out_keys, Out out,
                           Count count, Less order = {}, Options... options) {
  using namespace detail;
  run_segmented_sort(backend, pair_to_sort(keys, out_keys), pair_to_sort(in, out), segments, count, order,
                     options...);
}

LANEFOLD_TAKES_RANGES(sort)
LANEFOLD_TAKES_RANGES(sort_by_key)
LANEFOLD_TAKES_RANGES(merge_sort)
LANEFOLD_TAKES_RANGES(merge_sort_by_key)
LANEFOLD_TAKES_RANGES(radix_sort)
LANEFOLD_TAKES_RANGES(radix_sort_by_key)
LANEFOLD_TAKES_RANGES(arg_sort)
LANEFOLD_TAKES_RANGES(segmented_sort)
LANEFOLD_TAKES_RANGES(segmented_sort_by_key)

}  // namespace lanefold
