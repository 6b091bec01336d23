// The smallest or largest item, and where it is. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/fold/reduce/extremum.hpp>
#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/iterators/counting.hpp>
#include <lanefold/iterators/zip.hpp>
#include <lanefold/reduce.hpp>

namespace lanefold {
namespace detail {

template <class Backend, class In, class Out, class OutIndex, class Count, class... Options>
constexpr mistake find_extremum_mistake() {
  if constexpr (constexpr mistake found = find_input_mistake<Backend, Count, In>(); found != mistake::none) {
    return found;
  } else {
    return first_mistake({unless(callable<minimum, value_of<In>, value_of<In>>, mistake::unordered_items),
                          output_mistake<Out, value_of<In>>, count_output_mistake<OutIndex>,
                          scratch_option_mistake<Options...>});
  }
}

template <bool PrefersSmaller, class Backend, class In, class Out, class OutIndex, class Count,
          class... Options>
void find_extremum(const Backend& backend, const In& in, const Out& out, const OutIndex& out_index,
                   const Count& count, const Options&... options) {
  if constexpr (report<find_extremum_mistake<Backend, In, Out, OutIndex, Count, Options...>()>()) {
    using pairs = zip_iterator<In, counting_iterator<int64>>;
    using T = value_of<pairs>;
    using op = first_extremum<PrefersSmaller>;
    constexpr int length =
        reduce_packet_length(sizeof(T), access::packets<In>().length, is_number<value_of<In>>);
    using results = zip_iterator<Out, decltype(exact_output(out_index))>;
    const reduce_job<T, length, pairs, results, op, no_init_t> job{
        pairs(in, counting_iterator(int64{0})), results(out, exact_output(out_index)), {}, no_init};
    const auto terms = terms_of(count, options...);
    if (terms.is_fixed && !is_scratch_query<Backend>) check_has_extremum(terms.sizes.count);
    detail::dispatch(backend, job, reduce_scheduler(sizeof(T), length), terms,
                     operand{in, every_item, operand_role::input}, operand{out, 1, operand_role::output},
                     operand{out_index, 1, operand_role::result_indices});
  }
}

}  // namespace detail

// *out is the smallest item, and *out_index the index of the first such. NaN is smaller than any number.
template <class Backend, class In, class Out, class OutIndex, class Count, class... Options>
  requires detail::has_code_for<Backend, In, Out>
void arg_min(Backend backend, In in, Out out, OutIndex out_index, Count count, Options... options) {
  using namespace detail;
  find_extremum<true>(backend, native_input(in), native_iterator(out), native_iterator(out_index), count,
                      options...);
}

// Likewise the largest. NaN is larger than any number.
template <class Backend, class In, class Out, class OutIndex, class Count, class... Options>
  requires detail::has_code_for<Backend, In, Out>
void arg_max(Backend backend, In in, Out out, OutIndex out_index, Count count, Options... options) {
  using namespace detail;
  find_extremum<false>(backend, native_input(in), native_iterator(out), native_iterator(out_index), count,
                       options...);
}

}  // namespace lanefold
