// Counts samples in bins. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/framework/check/edges.hpp>
#include <lanefold/algorithms/histogram/host.hpp>
#include <lanefold/algorithms/histogram/kernel.hpp>
#include <lanefold/algorithms/histogram/schedule.hpp>
#include <lanefold/calls/dispatch.hpp>
#include <lanefold/calls/ranges.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {
namespace detail {

template <class T>
inline constexpr bool is_real_number = is_number<T> && !complex_number<T>;

template <class Bins>
inline constexpr bool are_bins = false;
template <class Lower, class Upper>
inline constexpr bool are_bins<even_bins<Lower, Upper>> =
    (is_real_number<Lower> && is_same<Lower, Upper>) || (is_integer<Lower> && is_integer<Upper>);
template <class Edges>
inline constexpr bool are_bins<bin_edges<Edges>> =
    access::is_readable<Edges>() && is_real_number<value_of<Edges>>;

// Calls use(the bins as a job holds them, the check on them, the operands that they have).
template <class Lower, class Upper, class Use>
void with_bins(const even_bins<Lower, Upper>& bins, const Use& use) {
  check_even_range(bins.lower, bins.upper);
  use(bins, no_check{});
}

template <class Edges, class Use>
void with_bins(const bin_edges<Edges>& given, const Use& use) {
  using edges = input_type<Edges>;
  const bin_edges<edges> bins(native_input(given.edges), given.count, given.last_edge);
  use(bins, edge_check<edges>{bins},
      operand{bins.edges, borders_of_extent({0, bins.count}), operand_role::edges});
}

template <class Backend, class In, class Given, class Out, class Terms>
void count_in_bins(const Backend& backend, const In& in, const Given& given, const Out& out,
                   const Terms& terms) {
  constexpr scheduler algorithm =
      histogram_scheduler<counts_in_place<Out>>(sizeof(value_of<In>), access::packets<In>().length);
  with_bins(given, [&]<class Bins>(const Bins& bins, const auto& check, const auto&... edges) {
    detail::dispatch(backend, histogram_job<Bins, In, Out>{bins, in, out}, algorithm,
                     terms.with({terms.sizes.count, bins.count}, check),
                     operand{in, every_item, operand_role::input},
                     operand{out, bins.count, operand_role::results}, edges...);
  });
}

template <class Backend, class In, class Bins, class Count>
constexpr mistake find_binning_mistake() {
  return first_mistake({find_input_mistake<Backend, Count, input_type<In>>(),
                        unless(is_real_number<value_of<input_type<In>>>, mistake::samples),
                        unless(are_bins<Bins>, mistake::bins)});
}

}  // namespace detail

// out[b] = how many samples fall in bin b.
template <class Backend, class In, class Bins, class Out, class Count, class... Options>
  requires detail::direct_call<Backend, In, Out>
void histogram(Backend backend, In in, Bins bins, Out out, Count count, Options... options) {
  using namespace detail;
  if constexpr (report<first_mistake({find_binning_mistake<Backend, In, Bins, Count>(),
                                      count_output_mistake<output_type<Out>>,
                                      scratch_option_mistake<Options...>})>()) {
    count_in_bins(backend, native_input(in), bins, native_iterator(out), terms_of(count, options...));
  }
}

LANEFOLD_TAKES_RANGES(histogram)

}  // namespace lanefold
