// The smallest or largest item, and where it is. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/fold/reduce/extremum.hpp>
#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/calls/order.hpp>
#include <lanefold/iterators/counting.hpp>
#include <lanefold/iterators/transform.hpp>
#include <lanefold/iterators/zip.hpp>
#include <lanefold/reduce.hpp>
#include <lanefold/segmented.hpp>

namespace lanefold {
namespace detail {

template <class Less, class Item>
constexpr mistake find_extremum_order_mistake() {
  if constexpr (is_same<Less, less> || is_built_in_order<Less, Item, Item>) {
    return unless(callable<minimum, Item, Item>, mistake::unordered_items);
  } else {
    return find_test_mistake<mistake::sort_order, Less, Item, Item>();
  }
}

// `OutIndex` is a discard iterator in a min_max.
template <class Backend, class In, class Out, class OutIndex, class Count, class Less, class... Options>
constexpr mistake find_extremum_mistake() {
  if constexpr (constexpr mistake found = find_input_mistake<Backend, Count, In>(); found != mistake::none) {
    return found;
  } else {
    return first_mistake({find_extremum_order_mistake<order_type<value_of<In>, Less>, value_of<In>>(),
                          output_mistake<Out, value_of<In>>, count_output_mistake<OutIndex>,
                          scratch_option_mistake<Options...>});
  }
}

template <class In>
auto with_indices(const In& in) {
  return zip_iterator<In, counting_iterator<int64>>(in, counting_iterator(int64{0}));
}

template <bool PrefersSmaller, class Backend, class In, class Less>
auto first_extremum_under(const Less& order) {
  using Item = value_of<In>;
  return first_extremum<PrefersSmaller, side_of<Backend>, order_type<Item, Less>>{native_order<Item>(order)};
}

template <class Backend, class Count>
void check_extremum_count(const Count& count) {
  if (integer_like<Count> && !is_scratch_query<Backend>) check_has_extremum(bound_of(count));
}

template <bool PrefersSmaller, class Backend, class In, class Out, class OutIndex, class Count, class Less,
          class... Options>
void find_extremum(const Backend& backend, const In& in, const Out& out, const OutIndex& out_index,
                   const Count& count, const Less& order, const Options&... options) {
  if constexpr (is_same<Less, scratch>) {
    find_extremum<PrefersSmaller>(backend, in, out, out_index, count, less{}, order, options...);
  } else if constexpr (report<
                           find_extremum_mistake<Backend, In, Out, OutIndex, Count, Less, Options...>()>()) {
    using pairs = decltype(with_indices(in));
    using T = value_of<pairs>;
    using op = decltype(first_extremum_under<PrefersSmaller, Backend, In>(order));
    constexpr int length =
        reduce_packet_length(sizeof(T), access::packets<In>().length, is_number<value_of<In>>);
    using results = zip_iterator<Out, decltype(exact_output(out_index))>;
    const reduce_job<T, length, pairs, results, op, no_init_t> job{
        with_indices(in), results(out, exact_output(out_index)),
        first_extremum_under<PrefersSmaller, Backend, In>(order), no_init};
    check_extremum_count<Backend>(count);
    detail::dispatch(backend, job, reduce_scheduler(sizeof(T), length), terms_of(count, options...),
                     operand{in, every_item, operand_role::input}, operand{out, 1, operand_role::output},
                     operand{out_index, 1, operand_role::result_indices}, captures_of(order));
  }
}

template <bool PrefersSmaller, class Backend, class In, class Segments, class Out, class OutIndices,
          class Count, class Less, class... Options>
void find_extrema(const Backend& backend, const In& in, const Segments& segments, const Out& out,
                  const OutIndices& out_indices, const Count& count, const Less& order,
                  const Options&... options) {
  if constexpr (report<first_mistake(
                    {find_extremum_mistake<Backend, In, Out, OutIndices, Count, Less, Options...>(),
                     unless(segment_kind<Segments>::exists, mistake::segments)})>()) {
    const auto places = places_in_segments<side_of<Backend>>(exact_output(out_indices),
                                                             segment_kind<Segments>::native(segments));
    lanefold::segmented_reduce(backend, with_indices(in), segments, zip_iterator(out, places), count,
                               first_extremum_under<PrefersSmaller, Backend, In>(order), no_init,
                               accumulator<tuple<value_of<In>, int64>>, options...);
  }
}

}  // namespace detail

// *out is the smallest item, and *out_index the index of the first such. NaN is smaller than any number.
template <class Backend, class In, class Out, class OutIndex, class Count, class Less = less,
          class... Options>
  requires detail::direct_call<Backend, In, Out, OutIndex, Less>
void arg_min(Backend backend, In in, Out out, OutIndex out_index, Count count, Less order = {},
             Options... options) {
  using namespace detail;
  find_extremum<true>(backend, native_input(in), native_iterator(out), native_iterator(out_index), count,
                      order, options...);
}

// Likewise the largest. NaN is larger than any number.
template <class Backend, class In, class Out, class OutIndex, class Count, class Less = less,
          class... Options>
  requires detail::direct_call<Backend, In, Out, OutIndex, Less>
void arg_max(Backend backend, In in, Out out, OutIndex out_index, Count count, Less order = {},
             Options... options) {
  using namespace detail;
  find_extremum<false>(backend, native_input(in), native_iterator(out), native_iterator(out_index), count,
                       order, options...);
}

// The same for each segment, none of which may be empty. Indices count from its begin.
template <class Backend, class In, class Segments, class Out, class OutIndices, class Count,
          class Less = less, class... Options>
  requires detail::direct_call<Backend, In, Out, OutIndices, Less>
void segmented_arg_min(Backend backend, In in, Segments segments, Out out, OutIndices out_indices,
                       Count count, Less order = {}, Options... options) {
  using namespace detail;
  find_extrema<true>(backend, native_input(in), segments, native_iterator(out), native_iterator(out_indices),
                     count, order, options...);
}

template <class Backend, class In, class Segments, class Out, class OutIndices, class Count,
          class Less = less, class... Options>
  requires detail::direct_call<Backend, In, Out, OutIndices, Less>
void segmented_arg_max(Backend backend, In in, Segments segments, Out out, OutIndices out_indices,
                       Count count, Less order = {}, Options... options) {
  using namespace detail;
  find_extrema<false>(backend, native_input(in), segments, native_iterator(out), native_iterator(out_indices),
                      count, order, options...);
}

// The items that arg_min and arg_max would give, from one pass.
template <class Backend, class In, class OutMin, class OutMax, class Count, class Less = less,
          class... Options>
  requires detail::direct_call<Backend, In, OutMin, OutMax, Less>
void min_max(Backend backend, In in, OutMin out_min, OutMax out_max, Count count, Less order = {},
             Options... options) {
  using namespace detail;
  using Item = value_of<input_type<In>>;
  if constexpr (!report<find_extremum_mistake<Backend, input_type<In>, output_type<OutMin>, discard_iterator,
                                              Count, Less, Options...>()>()) {
    return;
  } else if constexpr (report<output_mistake<output_type<OutMax>, Item>>()) {
    check_extremum_count<Backend>(count);
    const both_extrema<side_of<Backend>, order_type<Item, Less>> op{native_order<Item>(order)};
    lanefold::reduce(backend, transform_iterator(native_input(in), as_both_extrema{}),
                     zip_iterator(native_iterator(out_min), native_iterator(out_max)), count, op, no_init,
                     accumulator<tuple<Item, Item>>, options...);
  }
}

LANEFOLD_TAKES_RANGES(arg_min)
LANEFOLD_TAKES_RANGES(arg_max)
LANEFOLD_TAKES_RANGES(segmented_arg_min)
LANEFOLD_TAKES_RANGES(segmented_arg_max)
LANEFOLD_TAKES_RANGES(min_max)

}  // namespace lanefold
