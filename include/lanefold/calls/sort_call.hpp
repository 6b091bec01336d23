// From the arguments of a sort to its job.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/host.hpp>
#include <lanefold/algorithms/sort/merge_sort/kernel.hpp>
#include <lanefold/algorithms/sort/merge_sort/schedule.hpp>
#include <lanefold/algorithms/sort/radix_sort/host.hpp>
#include <lanefold/algorithms/sort/radix_sort/kernel.hpp>
#include <lanefold/algorithms/sort/radix_sort/schedule.hpp>
#include <lanefold/calls/sort_arguments.hpp>

namespace lanefold::detail {

template <class In, class Out, bool AreIndices>
auto operands_of(const sorted_pair<In, Out, AreIndices>& pair) {
  constexpr bool out_holds_items = access::is_readable<Out>() && is_same<value_of<Out>, value_of<In>>;
  return sort_operands<out_holds_items, In, Out>{pair.in, pair.out};
}

inline no_values operands_of(no_values none) { return none; }

template <class Job>
constexpr item_facts facts_of_sort() {
  using Keys = decltype(Job::keys);
  using Values = decltype(Job::values);
  return sort_facts(Keys::item_bytes, Keys::scratch_buffers, Values::item_bytes, Values::scratch_buffers);
}

template <class Backend, class Job, class Terms, class... Offsets>
void dispatch_sort(const Backend& backend, const Job& job, const scheduler& algorithm, const Terms& terms,
                   const Offsets&... offsets) {
  if constexpr (has_values<decltype(job.values)>) {
    detail::dispatch(backend, job, algorithm, terms, operand{job.keys.in, every_item, operand_role::keys},
                     operand{job.values.in, every_item, operand_role::input},
                     operand{job.keys.out, every_item, operand_role::sorted_keys},
                     operand{job.values.out, every_item, operand_role::selection}, offsets...);
  } else {
    detail::dispatch(backend, job, algorithm, terms, operand{job.keys.in, every_item, operand_role::input},
                     operand{job.keys.out, every_item, operand_role::selection}, offsets...);
  }
}

// An enum may have a `<` of its own, which a radix sort would not follow. Wide keys cost many passes.
template <class Key, class Order>
inline constexpr bool prefers_radix = is_built_in_order<Order, Key, Key> && is_simple_key<Key>;

template <class Keys, class Values, class Less, class Segments>
auto segmented_sort_job(const Keys& keys, const Values& values, const Less& order, const Segments& segments) {
  using Key = typename Keys::item;
  if constexpr (prefers_radix<Key, Less>) {
    return radix_sort_job<Keys, Values, Segments>{
        keys, values, {0, key_bits<Key>(), is_same<Less, greater>}, segments};
  } else {
    return merge_sort_job<Keys, Values, Less, Segments>{keys, values, order, segments};
  }
}

template <class Keys, class Values, class Segments>
scheduler scheduler_of(const radix_sort_job<Keys, Values, Segments>&) {
  constexpr radix_call call =
      has_fixed_length<Segments> ? radix_call::fixed_segments : radix_call::offset_segments;
  return radix_scheduler<call>(facts_of_sort<radix_sort_job<Keys, Values, Segments>>(),
                               key_bits<typename Keys::item>());
}

template <class Keys, class Values, class Less, class Segments>
scheduler scheduler_of(const merge_sort_job<Keys, Values, Less, Segments>&) {
  return segmented_sort_scheduler(facts_of_sort<merge_sort_job<Keys, Values, Less, Segments>>(),
                                  has_fixed_length<Segments> ? check_segment_length : check_segment_count);
}

// It merges, but for segments of numbers in their own order.
template <class Backend, class Keys, class Values, class Segments, class Count, class Less, class... Options>
void run_merge_sort(const Backend& backend, const Keys& keys, const Values& values, const Segments& given,
                    const Count& count, const Less& order, const Options&... options) {
  if constexpr (report<first_mistake({sort_mistake<Backend, Count, Keys, Values>,
                                      find_sorted_segments_mistake<Segments, Count>(),
                                      scratch_option_mistake<Options...>})>()) {
    using Key = value_of<decltype(keys.in)>;
    const auto terms = terms_of(count, options...);
    if constexpr (!report<find_order_mistake<mistake::sort_order, operator_type<Less>, Key, Key>()>()) {
      return;
    } else if constexpr (is_same<Segments, whole_input>) {
      using job = merge_sort_job<decltype(operands_of(keys)), decltype(operands_of(values)),
                                 order_type<Key, Less>, whole_input>;
      dispatch_sort(backend, job{operands_of(keys), operands_of(values), native_order<Key>(order), given},
                    merge_scheduler(facts_of_sort<job>()), terms);
    } else {
      const auto job = segmented_sort_job(operands_of(keys), operands_of(values), native_order<Key>(order),
                                          segment_kind<Segments>::native(given));
      using kind = segment_kind<decltype(job.segments)>;
      kind::with_operands(job.segments, [&](const auto&... offsets) {
        dispatch_sort(backend, job, scheduler_of(job),
                      terms.with(kind::sizes(job.segments, count), kind::check(job.segments)), offsets...);
      });
    }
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
  constexpr int ranges = (0 + ... + is_same<Options, bit_range>);
  constexpr int scratches = (0 + ... + is_same<Options, scratch>);
  constexpr bool options_are_known =
      ranges <= 1 && scratches <= 1 && ranges + scratches == sizeof...(Options);
  if constexpr (!report<sort_mistake<Backend, Count, Keys, Values>>()) {
    return;
  } else if constexpr (report<first_mistake({unless(has_digits<Key>, mistake::radix_keys),
                                             unless(options_are_known, mistake::radix_options)})>()) {
    const bit_range bits = bits_among({0, key_bits<Key>()}, options...);
    const radix_sort_job<decltype(operands_of(keys)), decltype(operands_of(values)), whole_input> job{
        operands_of(keys),
        operands_of(values),
        {static_cast<int>(bits.begin), static_cast<int>(bits.end), order == sort_order::descending},
        {}};
    dispatch_sort(backend, job,
                  radix_scheduler<radix_call::bit_range>(facts_of_sort<decltype(job)>(), key_bits<Key>()),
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
    run_merge_sort(backend, keys, values, whole_input{}, count, order, options...);
  }
}

}  // namespace lanefold::detail
