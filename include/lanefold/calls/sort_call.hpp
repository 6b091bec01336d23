// From the arguments of a sort to its job.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/host.hpp>
#include <lanefold/algorithms/sort/merge_sort/kernel.hpp>
#include <lanefold/algorithms/sort/merge_sort/schedule.hpp>
#include <lanefold/algorithms/sort/radix_sort/host.hpp>
#include <lanefold/algorithms/sort/radix_sort/kernel.hpp>
#include <lanefold/algorithms/sort/radix_sort/schedule.hpp>
#include <lanefold/algorithms/sort/ranges/host.hpp>
#include <lanefold/algorithms/sort/ranges/kernel.hpp>
#include <lanefold/calls/sort_arguments.hpp>

namespace lanefold::detail {

template <class In, class Out, bool AreIndices>
auto operands_of(const sorted_pair<In, Out, AreIndices>& pair) {
  return sort_operands<gives_items_back<Out, value_of<In>>, In, Out>{pair.in, pair.out};
}

inline no_values operands_of(no_values none) { return none; }

template <class Job>
constexpr item_facts facts_of_sort() {
  using Keys = decltype(Job::keys);
  using Values = decltype(Job::values);
  return sort_facts(Keys::item_bytes, Keys::scratch_buffers, Values::item_bytes, Values::scratch_buffers);
}

// `sort` has the operands, and is `job` or a part of it.
template <class Backend, class Job, class Sort, class Terms, class... Others>
void dispatch_sort(const Backend& backend, const Job& job, const Sort& sort, const scheduler& algorithm,
                   const Terms& terms, const Others&... others) {
  constexpr bool overwrites = decltype(sort.keys)::overwrites_input;
  constexpr operand_role of_keys = overwrites ? operand_role::overwritten_keys : operand_role::keys;
  constexpr operand_role of_items = overwrites ? operand_role::overwritten_input : operand_role::input;
  if constexpr (has_values<decltype(sort.values)>) {
    detail::dispatch(backend, job, algorithm, terms, operand{sort.keys.in, every_item, of_keys},
                     operand{sort.values.in, every_item, of_items},
                     operand{sort.keys.out, every_item, operand_role::sorted_keys},
                     operand{sort.values.out, every_item, operand_role::selection}, others...);
  } else {
    detail::dispatch(backend, job, algorithm, terms, operand{sort.keys.in, every_item, of_items},
                     operand{sort.keys.out, every_item, operand_role::selection}, others...);
  }
}

// An enum may have a `<` of its own, which a radix sort would not follow. Wide keys cost many passes.
template <class Key, class Order>
inline constexpr bool prefers_radix = is_built_in_order<Order, Key, Key> && is_simple_key<Key>;

// Whether the types suit a sort by an order. If not, that is reported.
template <class Backend, class Count, class Keys, class Values, class Less>
constexpr bool can_sort_by() {
  if constexpr (report<sort_mistake<Backend, Count, Keys, Values>>()) {
    using Key = value_of<decltype(Keys::in)>;
    return report<find_order_mistake<mistake::sort_order, operator_type<Less>, Key, Key>()>();
  } else {
    return false;
  }
}

template <class Backend, class Keys, class Values, class Count, class Less, class... Options>
void run_merge_sort(const Backend& backend, const Keys& keys, const Values& values, const Count& count,
                    const Less& order, const Options&... options) {
  if constexpr (can_sort_by<Backend, Count, Keys, Values, Less>()) {
    using Key = value_of<decltype(keys.in)>;
    const merge_sort_job<decltype(operands_of(keys)), decltype(operands_of(values)), order_type<Key, Less>,
                         whole_input>
        job{operands_of(keys), operands_of(values), native_order<Key>(order), {}};
    dispatch_sort(backend, job, job, merge_scheduler<sort_segments::none>(facts_of_sort<decltype(job)>()),
                  terms_of(count, options...), captures_of(order));
  }
}

template <class Segments>
inline constexpr sort_segments sort_segments_of =
    has_ranges<Segments> ? sort_segments::ranges
                         : (has_offsets<Segments> ? sort_segments::offsets : sort_segments::fixed);

template <class Keys, class Values, class Less, class Segments>
auto segmented_sort_job(const Keys& keys, const Values& values, const Less& order, const Segments& segments) {
  using Key = typename Keys::item;
  if constexpr (has_ranges<Segments>) {
    return segmented_sort_job(keys, values, order, gapped_segments(gapped_offsets(), 0));
  } else if constexpr (prefers_radix<Key, Less>) {
    return radix_sort_job<Keys, Values, Segments>{
        keys, values, {0, key_bits<Key>(), is_same<Less, greater>}, segments};
  } else {
    return merge_sort_job<Keys, Values, Less, Segments>{keys, values, order, segments};
  }
}

template <class Backend, class Keys, class Values, class Segments, class Count, class Less, class... Options>
void run_segmented_sort(const Backend& backend, const Keys& keys, const Values& values, const Segments& given,
                        const Count& count, const Less& order, const Options&... options) {
  if constexpr (!report<first_mistake({find_sorted_segments_mistake<Segments, Count, true>(),
                                       scratch_option_mistake<Options...>})>()) {
    return;
  } else if constexpr (can_sort_by<Backend, Count, Keys, Values, Less>()) {
    using Key = value_of<decltype(keys.in)>;
    const auto segments = segment_kind<Segments>::native(given);
    using kind = segment_kind<plain<decltype(segments)>>;
    auto sort =
        segmented_sort_job(operands_of(keys), operands_of(values), native_order<Key>(order), segments);
    constexpr item_facts facts = facts_of_sort<decltype(sort)>();
    const scheduler algorithm = prefers_radix<Key, order_type<Key, Less>>
                                    ? radix_scheduler<sort_segments_of<Segments>>(facts, 8 * sizeof(Key))
                                    : merge_scheduler<sort_segments_of<Segments>>(facts);
    const auto terms = terms_of(count, options...).with(kind::sizes(segments, count), kind::check(segments));
    kind::with_operands(segments, [&](const auto&... offsets) {
      if constexpr (has_ranges<Segments>) {
        const sort_of_ranges<decltype(sort), plain<decltype(segments)>> job{sort, segments};
        dispatch_sort(backend, job, sort, algorithm, terms, captures_of(order), offsets...);
      } else {
        dispatch_sort(backend, sort, sort, algorithm, terms, captures_of(order), offsets...);
      }
    });
  }
}

inline bit_range bits_among(bit_range all) { return all; }

template <class First, class... Rest>
bit_range bits_among(bit_range all, const First& first, const Rest&... rest) {
  if constexpr (is_same<First, bit_range>) {
    return first;
  } else {
    return bits_among(all, rest...);
  }
}

template <class Backend, class Keys, class Values, class Count, class... Options>
void run_radix_sort(const Backend& backend, const Keys& keys, const Values& values, const Count& count,
                    sort_order order, const Options&... options) {
  using Key = value_of<decltype(keys.in)>;
  if constexpr (!report<sort_mistake<Backend, Count, Keys, Values>>()) {
    return;
  } else if constexpr (report<unless(has_digits<Key>, mistake::radix_keys)>()) {
    const bit_range bits = bits_among({0, key_bits<Key>()}, options...);
    const radix_sort_job<decltype(operands_of(keys)), decltype(operands_of(values)), whole_input> job{
        operands_of(keys),
        operands_of(values),
        {static_cast<int>(bits.begin), static_cast<int>(bits.end), order == sort_order::descending},
        {}};
    dispatch_sort(backend, job, job, bit_range_scheduler(facts_of_sort<decltype(job)>(), key_bits<Key>()),
                  terms_of(count, options...).with({bound_of(count), bits.end, bits.begin}));
  }
}

template <class Backend, class Keys, class Values, class Count, class Less, class... Options>
void run_chosen_sort(const Backend& backend, const Keys& keys, const Values& values, const Count& count,
                     const Less& order, const Options&... options) {
  using Key = value_of<decltype(keys.in)>;
  using Order = order_type<Key, Less>;
  if constexpr (prefers_radix<Key, Order>) {
    constexpr sort_order direction = is_same<Order, less> ? sort_order::ascending : sort_order::descending;
    run_radix_sort(backend, keys, values, count, direction, options...);
  } else {
    run_merge_sort(backend, keys, values, count, order, options...);
  }
}

}  // namespace lanefold::detail
