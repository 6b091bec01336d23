// From the arguments of a top-k to its job.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/sort/top_k/host.hpp>
#include <lanefold/algorithms/sort/top_k/kernel.hpp>
#include <lanefold/algorithms/sort/top_k/schedule.hpp>
#include <lanefold/calls/sort_arguments.hpp>

namespace lanefold::detail {

// The operands are native, and their types have been checked.
template <class Backend, class In, class Segments, class Out, class OutIndices, class Order, class Terms>
void dispatch_top_k(const Backend& backend, const In& in, const Segments& segments, const Out& out,
                    const OutIndices& out_indices, int64 k, const Order& order, const Terms& terms) {
  using Key = value_of<In>;
  const top_k_job<In, Segments, Out, decltype(exact_output(out_indices)), decltype(opposite_of<Key>(order))>
      job{in, segments, out, exact_output(out_indices), opposite_of<Key>(order), k};
  const auto run = [&](top_k_cut cut, const auto& all_terms, int64 results, const auto&... offsets) {
    detail::dispatch(
        backend, job, top_k_scheduler(job.keys(), cut), all_terms,
        operand{in, every_item, operand_role::input}, operand{out, results, operand_role::results},
        operand{out_indices, results, operand_role::result_indices}, captures_of(order), offsets...);
  };
  if constexpr (is_same<Segments, whole_input>) {
    run(top_k_cut::whole, terms.with({terms.sizes.count, 0, k}), k);
  } else {
    using kind = segment_kind<Segments>;
    call_sizes sizes = kind::sizes(segments, terms.sizes.count);
    sizes.width = k;
    const top_k_cut cut = has_offsets<Segments> ? top_k_cut::by_offsets : top_k_cut::by_length;
    const int64 results = has_offsets<Segments> ? columns_of_segments(sizes) : columns_of_lengths(sizes);
    kind::with_operands(segments, [&](const auto&... offsets) {
      run(cut, terms.with(sizes, kind::check(segments)), results, offsets...);
    });
  }
}

template <class Segments>
auto native_sorted_segments(const Segments& given) {
  if constexpr (is_same<Segments, whole_input>) {
    return given;
  } else {
    return segment_kind<Segments>::native(given);
  }
}

template <class Backend, class In, class Segments, class Out, class OutIndices, class Count, class Less,
          class... Options>
void run_top_k(const Backend& backend, const In& in, const Segments& segments, const Out& out,
               const OutIndices& out_indices, const Count& count, int64 k, const Less& order,
               const Options&... options) {
  using Items = decltype(pair_to_sort(in, out));
  if constexpr (report<first_mistake({sort_mistake<Backend, Count, Items, no_values>,
                                      count_output_mistake<output_type<OutIndices>>,
                                      unless(integer_like<Count>, mistake::fixed_count),
                                      find_sorted_segments_mistake<Segments, Count>(),
                                      scratch_option_mistake<Options...>})>()) {
    using Key = value_of<input_type<In>>;
    if constexpr (report<find_order_mistake<mistake::sort_order, operator_type<Less>, Key, Key>()>()) {
      dispatch_top_k(backend, native_input(in), native_sorted_segments(segments), native_iterator(out),
                     native_iterator(out_indices), k, native_order<Key>(order), terms_of(count, options...));
    }
  }
}

}  // namespace lanefold::detail
