// The mean and the variance, in one pass. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/iterators/transform.hpp>
#include <lanefold/iterators/transform_output.hpp>
#include <lanefold/iterators/zip.hpp>
#include <lanefold/operators/merge_moments.hpp>
#include <lanefold/reduce.hpp>

namespace lanefold {

// *out_mean is the mean of the items, and *out_variance the sum of their squared deviations from it, over
// count - correction. Both are NaN if there are no items.
template <class Backend, class In, class OutMean, class OutVariance, class Count, class... Options>
  requires detail::direct_call<Backend, In, OutMean, OutVariance>
void moments(Backend backend, In in, OutMean out_mean, OutVariance out_variance, Count count,
             double correction = 0, Options... options) {
  using namespace detail;
  using item_type = value_of<input_type<In>>;
  constexpr bool is_real = callable<to_moments, item_type>;
  static_assert(is_real, "lanefold: moments are those of real numbers");
  if constexpr (is_real) {
    const transform_iterator singles(native_input(in), to_moments{});
    const zip_iterator results(native_iterator(out_mean), native_iterator(out_variance));
    lanefold::reduce(backend, singles, transform_output_iterator(results, mean_and_variance{correction}),
                     count, merge_moments{}, merge_moments::identity<result_of<to_moments, item_type>>(),
                     options...);
  }
}

LANEFOLD_TAKES_RANGES(moments)

}  // namespace lanefold
