// From the arguments of a top-k to the job of the sort that finds it.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/sort/top_k/iterators.hpp>
#include <lanefold/algorithms/sort/top_k/sizes.hpp>
#include <lanefold/calls/sort_call.hpp>

namespace lanefold::detail {

// The job of a sort that puts the largest items first, with its scheduler.
template <class Job>
struct scheduled_sort {
  Job job;
  scheduler algorithm;
};

template <class Keys, class Values, class Order>
auto top_k_of_whole(const Keys& keys, const Values& positions, const Order& order) {
  using Key = typename Keys::item;
  if constexpr (prefers_radix<Key, Order>) {
    using job = radix_sort_job<Keys, Values>;
    const radix_passes passes{0, key_bits<Key>(), is_same<Order, less>};
    return scheduled_sort<job>{{keys, positions, passes},
                               radix_scheduler(facts_of_sort<job>(), passes.end, false)};
  } else {
    using job = merge_sort_job<Keys, Values, decltype(opposite_of<Key>(order)), whole_input>;
    return scheduled_sort<job>{{keys, positions, opposite_of<Key>(order), {}},
                               merge_scheduler(facts_of_sort<job>())};
  }
}

template <class Keys, class Values, class Order, class Segments>
auto top_k_of_segments(const Keys& keys, const Values& positions, const Order& order,
                       const Segments& segments) {
  using Key = typename Keys::item;
  using job = merge_sort_job<Keys, Values, decltype(opposite_of<Key>(order)), Segments>;
  const auto check = has_offsets<Segments> ? check_k_of_offsets : check_k_of_length;
  return scheduled_sort<job>{{keys, positions, opposite_of<Key>(order), segments},
                             segmented_sort_scheduler(facts_of_sort<job>(), check)};
}

// The operands are native, and their types have been checked.
template <class Backend, class In, class Segments, class Out, class OutIndices, class Order, class Terms>
void dispatch_top_k(const Backend& backend, const In& in, const Segments& segments, const Out& out,
                    const OutIndices& out_indices, int64 k, const Order& order, const Terms& terms) {
  using Side = side_of<Backend>;
  using Positions = counting_iterator<int64>;
  const auto items = first_k_of_each<Side, top_k_part::items>(segments, k, out);
  const auto indices = first_k_of_each<Side, top_k_part::indices>(segments, k, exact_output(out_indices));
  const sort_operands<false, In, plain<decltype(items)>> keys{in, items};
  const sort_operands<false, Positions, plain<decltype(indices)>> positions{Positions{}, indices};

  const auto run = [&](const auto& sorting, const auto& all_terms, int64 results, const auto&... offsets) {
    detail::dispatch(backend, sorting.job, sorting.algorithm, all_terms,
                     operand{in, every_item, operand_role::input},
                     operand{out, results, operand_role::results},
                     operand{out_indices, results, operand_role::result_indices}, offsets...);
  };
  if constexpr (is_same<Segments, whole_input>) {
    auto sorting = top_k_of_whole(keys, positions, order);
    sorting.algorithm.check = check_k_of_whole;
    run(sorting, terms.with({terms.sizes.count, 0, k}), k);
  } else {
    using kind = segment_kind<Segments>;
    call_sizes sizes = kind::sizes(segments, terms.sizes.count);
    sizes.width = k;
    const int64 results = has_offsets<Segments> ? columns_of_segments(sizes) : columns_of_lengths(sizes);
    const auto sorting = top_k_of_segments(keys, positions, order, with_at_least_k<Side>(segments, k));
    kind::with_operands(segments, [&](const auto&... offsets) {
      run(sorting, terms.with(sizes, kind::check(segments)), results, offsets...);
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
