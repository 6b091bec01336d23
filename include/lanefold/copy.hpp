// Copies, fills, gathers and scatters. Each is a transform or a select. docs/everyday.md states the
// semantics.
#pragma once

#include <lanefold/calls/predicates.hpp>
#include <lanefold/iterators/conditional_output.hpp>
#include <lanefold/iterators/permutation.hpp>
#include <lanefold/iterators/transform.hpp>
#include <lanefold/iterators/transform_output.hpp>
#include <lanefold/select.hpp>
#include <lanefold/transform.hpp>

namespace lanefold {
namespace detail {

// It multiplies in 64 bits, since the start and the step are often written as `int` or `float`. Only an
// integer output undoes the wrap of a negative number that meets an unsigned one.
template <class Start, class Step, class Stored>
struct sequence_item {
  Start start;
  Step step;

  LANEFOLD_HOST_DEVICE auto operator()(int64 index) const {
    constexpr bool may_wrap = is_signed_integer<Start> != is_signed_integer<Step> &&
                              !is_signed_integer<decltype(plus{}(start, multiplies{}(step, index)))>;
    constexpr bool is_whole = is_integer<Start> && is_integer<Step> && (is_integer<Stored> || !may_wrap);
    return plus{}(start, multiplies{}(step, static_cast<conditional<is_whole, int64, double>>(index)));
  }
};

template <class Test, class Result>
struct replacement {
  Test is_replaced;
  Result value;

  template <class Item>
  LANEFOLD_HOST_DEVICE Result operator()(const Item& item) const {
    return is_replaced(item) ? value : detail::convert<Result>(item);
  }
};

// The first value stands in where nothing is gathered, so that a thread's loads need no branches.
struct index_if_wanted {
  template <class Index>
  LANEFOLD_HOST_DEVICE Index operator()(const tuple<bool, Index>& offer) const {
    return get<0>(offer) ? get<1>(offer) : Index{0};
  }
};

template <class Backend, class In, class Stencil, class Out, class Count, class Predicate>
void copy_where(const Backend& backend, const In& in, const Stencil& stencil, const Out& out,
                const Count& count, const Predicate& predicate) {
  const auto is_wanted = holds_for<Backend>(predicate);
  const conditional_output_iterator where_wanted(out, transform_iterator(native_input(stencil), is_wanted));
  lanefold::transform(backend, in, stencil, where_wanted, count,
                      offer_if<plain<decltype(is_wanted)>>{is_wanted});
}

template <class Indices>
inline constexpr mistake indices_mistake =
    unless(is_integer<value_of<input_type<Indices>>>, mistake::indices);

template <class Backend, class Values, class Indices, class Count>
auto gathered(const Values& values, const Indices& indices, const Count& count) {
  if (!is_scratch_query<Backend> && known_length(values) == 0 && bound_of(count) > 0)
    refuse({"there are no values to gather from"});
  return permutation_iterator(native_input(values), indices, known_length(values));
}

template <class Out, class Indices>
auto scattered(const Out& out, const Indices& indices) {
  return permutation_iterator(native_iterator(out), native_input(indices), known_length(out));
}

}  // namespace detail

// out[i] = in[i]
template <class Backend, class In, class Out, class Count>
  requires detail::direct_call<Backend, In, Out>
void copy(Backend backend, In in, Out out, Count count) {
  lanefold::transform(backend, in, out, count, identity{});
}

// out[i] = value
template <class Backend, class Out, class Count, class Value>
  requires detail::direct_call<Backend, Out>
void fill(Backend backend, Out out, Count count, Value value) {
  lanefold::copy(backend, constant_iterator<Value>(value), out, count);
}

// out[i] = function(i), for a 64-bit index.
template <class Backend, class Out, class Count, class Function>
  requires detail::direct_call<Backend, Out, Function>
void tabulate(Backend backend, Out out, Count count, Function function) {
  lanefold::transform(backend, counting_iterator<detail::int64>(0), out, count, function);
}

// out[i] = start + i * step
template <class Backend, class Out, class Count, class Start = int, class Step = int>
  requires detail::direct_call<Backend, Out>
void sequence(Backend backend, Out out, Count count, Start start = 0, Step step = 1) {
  using namespace detail;
  if constexpr (report<unless(is_number<Start> && is_number<Step>, mistake::sequence)>())
    lanefold::tabulate(backend, out, count,
                       sequence_item<Start, Step, stored_type<output_type<Out>>>{start, step});
}

// out[i] = values[indices[i]]
template <class Backend, class Values, class Indices, class Out, class Count>
  requires detail::direct_call<Backend, Values, Indices, Out>
void gather(Backend backend, Values values, Indices indices, Out out, Count count) {
  using namespace detail;
  if constexpr (report<first_mistake(
                    {find_input_mistake<Backend, Count, input_type<Values>, input_type<Indices>>(),
                     indices_mistake<Indices>})>()) {
    lanefold::copy(backend, gathered<Backend>(values, native_input(indices), count), out, count);
  }
}

// out[indices[i]] = in[i]. Of the items for one place, the last is kept.
template <class Backend, class Indices, class In, class Out, class Count>
  requires detail::direct_call<Backend, Indices, In, Out>
void scatter(Backend backend, Indices indices, In in, Out out, Count count) {
  using namespace detail;
  if constexpr (report<first_mistake(
                    {find_input_mistake<Backend, Count, input_type<In>, input_type<Indices>>(),
                     indices_mistake<Indices>})>()) {
    if constexpr (report<output_mistake<output_type<Out>, value_of<input_type<In>>>>())
      lanefold::copy(backend, in, scattered(out, indices), count);
  }
}

// As gather, where predicate(stencil[i]) holds. Elsewhere the output stays as it is, and any index will do.
template <class Backend, class Values, class Indices, class Stencil, class Out, class Count,
          class Predicate = identity>
  requires detail::direct_call<Backend, Values, Indices, Stencil, Out, Predicate>
void gather_if(Backend backend, Values values, Indices indices, Stencil stencil, Out out, Count count,
               Predicate predicate = {}) {
  using namespace detail;
  if constexpr (report<first_mistake(
                    {find_predicate_mistake<Backend, Count, Predicate, Stencil, Values, Indices>(),
                     indices_mistake<Indices>})>()) {
    const transform_iterator are_wanted(native_input(stencil), holds_for<Backend>(predicate));
    const transform_iterator used(zip_iterator(are_wanted, native_input(indices)), index_if_wanted{});
    copy_where(backend, gathered<Backend>(values, used, count), stencil, native_iterator(out), count,
               predicate);
  }
}

// Likewise for scatter.
template <class Backend, class Indices, class In, class Stencil, class Out, class Count,
          class Predicate = identity>
  requires detail::direct_call<Backend, Indices, In, Stencil, Out, Predicate>
void scatter_if(Backend backend, Indices indices, In in, Stencil stencil, Out out, Count count,
                Predicate predicate = {}) {
  using namespace detail;
  if constexpr (report<first_mistake(
                    {find_predicate_mistake<Backend, Count, Predicate, Stencil, In, Indices>(),
                     indices_mistake<Indices>})>()) {
    if constexpr (report<output_mistake<output_type<Out>, value_of<input_type<In>>>>())
      copy_where(backend, in, stencil, scattered(out, indices), count, predicate);
  }
}

// out[i] = function(in[i]), where predicate(stencil[i]) holds. Elsewhere the function is not called.
template <class Backend, class In, class Stencil, class Out, class Count, class Function,
          class Predicate = identity>
  requires detail::direct_call<Backend, In, Stencil, Out, Function, Predicate>
void transform_if(Backend backend, In in, Stencil stencil, Out out, Count count, Function function,
                  Predicate predicate = {}) {
  using namespace detail;
  using op = operator_type<Function>;
  if constexpr (report<first_mistake(
                    {find_predicate_mistake<Backend, Count, Predicate, Stencil>(),
                     find_transform_mistake<Backend, output_type<Out>, Count, op, input_type<In>>()})>()) {
    const transform_output_iterator results(native_iterator(out), unmarked(native_operator(function)));
    copy_where(backend, in, stencil, results, count, predicate);
  }
}

// out[i] = predicate(in[i]) ? value : in[i]
template <class Backend, class In, class Out, class Count, class Predicate, class Value>
  requires detail::direct_call<Backend, In, Out, Predicate>
void replace_if(Backend backend, In in, Out out, Count count, Predicate predicate, Value value) {
  using namespace detail;
  // The value must not pass through an item's type that is narrower than the output's.
  using stored = value_of<output_type<Out>>;
  using result = conditional<is_same<stored, void>, value_of<input_type<In>>, stored>;
  if constexpr (!report<find_predicate_mistake<Backend, Count, Predicate, In>()>()) {
    return;
  } else if constexpr (report<first_mistake({output_mistake<output_type<Out>, value_of<input_type<In>>>,
                                             unless(is_convertible<result, Value>, mistake::output)})>()) {
    const auto is_replaced = holds_for<Backend>(predicate);
    lanefold::transform(
        backend, in, out, count,
        replacement<plain<decltype(is_replaced)>, result>{is_replaced, convert<result>(value)});
  }
}

// Copies the items for which the predicate holds, as select does. *out_count is how many.
template <class Backend, class In, class Out, class OutCount, class Count, class Predicate, class... Options>
  requires detail::direct_call<Backend, In, Out, OutCount, Predicate>
void copy_if(Backend backend, In in, Out out, OutCount out_count, Count count, Predicate predicate,
             Options... options) {
  lanefold::select(backend, in, out, out_count, count, predicate, options...);
}

// Copies the other items.
template <class Backend, class In, class Out, class OutCount, class Count, class Predicate, class... Options>
  requires detail::direct_call<Backend, In, Out, OutCount, Predicate>
void remove_if(Backend backend, In in, Out out, OutCount out_count, Count count, Predicate predicate,
               Options... options) {
  using namespace detail;
  if constexpr (report<find_predicate_mistake<Backend, Count, Predicate, In>()>())
    lanefold::select(backend, in, out, out_count, count, fails_for<Backend>(predicate), options...);
}

LANEFOLD_TAKES_RANGES(copy)
LANEFOLD_TAKES_RANGES(fill)
LANEFOLD_TAKES_RANGES(tabulate)
LANEFOLD_TAKES_RANGES(sequence)
LANEFOLD_TAKES_RANGES(gather)
LANEFOLD_TAKES_RANGES(scatter)
LANEFOLD_TAKES_RANGES(gather_if)
LANEFOLD_TAKES_RANGES(scatter_if)
LANEFOLD_TAKES_RANGES(transform_if)
LANEFOLD_TAKES_RANGES(replace_if)
LANEFOLD_TAKES_RANGES(copy_if)
LANEFOLD_TAKES_RANGES(remove_if)

}  // namespace lanefold
