// Binary search for many queries. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/map/row_search/host.hpp>
#include <lanefold/algorithms/map/row_search/kernel.hpp>
#include <lanefold/algorithms/map/row_search/schedule.hpp>
#include <lanefold/algorithms/map/search/kernel.hpp>
#include <lanefold/algorithms/map/search/schedule.hpp>
#include <lanefold/calls/order.hpp>
#include <lanefold/transform.hpp>

namespace lanefold {
namespace detail {

template <bound_kind Kind, class Backend, class Sorted, class In, class Out, class Count, class Less>
constexpr mistake find_search_mistake() {
  if constexpr (constexpr mistake found = find_input_mistake<Backend, Count, Sorted, In>();
                found != mistake::none) {
    return found;
  } else {
    using left = value_of<conditional<Kind == bound_kind::lower, Sorted, In>>;
    using right = value_of<conditional<Kind == bound_kind::lower, In, Sorted>>;
    return first_mistake(
        {find_order_mistake<mistake::ordering, Less, left, right>(), count_output_mistake<Out>});
  }
}

template <bound_kind Kind, class Backend, class Sorted, class In, class Out, class Count, class Less>
void search(const Backend& backend, const Sorted& sorted, int64 sorted_count, const In& in, const Out& out,
            const Count& count, const Less& less) {
  if constexpr (report<find_search_mistake<Kind, Backend, Sorted, In, Out, Count, Less>()>()) {
    const search_job<In, decltype(exact_output(out)), side_of<Backend>, Kind, Sorted, Less> job{
        zip_iterator<In>(in), exact_output(out), {sorted, sorted_count, less}};
    detail::dispatch(backend, job, search_scheduler(sizeof(value_of<Sorted>), sizeof(value_of<In>)),
                     terms_of(count).with({bound_of(count), sorted_count}),
                     operand{sorted, sorted_count, operand_role::sorted},
                     operand{in, every_item, operand_role::input},
                     operand{out, every_item, operand_role::output}, captures_of(less));
  }
}

template <bound_kind Kind, class Backend, class Sorted, class In, class Out, class Less>
void search_by_row(const Backend& backend, const Sorted& sorted, const In& in, const Out& out,
                   const call_sizes& sizes, const Less& less) {
  if constexpr (report<find_search_mistake<Kind, Backend, Sorted, In, Out, int64, Less>()>()) {
    using finder = find_bound<side_of<Backend>, Kind, Sorted, Less>;
    const row_search_job<In, decltype(exact_output(out)), finder> job{
        in, exact_output(out), {sorted, sizes.extent, less}, sizes.width};
    detail::dispatch(backend, job, row_search_scheduler(), terms_of(sizes.count).with(sizes),
                     operand{sorted, sizes.extent, operand_role::sorted},
                     operand{in, every_item, operand_role::input},
                     operand{out, every_item, operand_role::output}, captures_of(less));
  }
}

}  // namespace detail

// out[i] = how many of the sorted items are less than in[i].
template <class Backend, class Sorted, class In, class Out, class Count, class Less = less>
  requires detail::direct_call<Backend, Sorted, In, Out, Less>
void lower_bound(Backend backend, Sorted sorted, detail::integer_argument sorted_count, In in, Out out,
                 Count count, Less order = {}) {
  using namespace detail;
  detail::search<bound_kind::lower>(backend, native_input(sorted), sorted_count, native_input(in),
                                    native_iterator(out), count, native_order<void>(order));
}

// out[i] = how many of the sorted items in[i] is not less than.
template <class Backend, class Sorted, class In, class Out, class Count, class Less = less>
  requires detail::direct_call<Backend, Sorted, In, Out, Less>
void upper_bound(Backend backend, Sorted sorted, detail::integer_argument sorted_count, In in, Out out,
                 Count count, Less order = {}) {
  using namespace detail;
  detail::search<bound_kind::upper>(backend, native_input(sorted), sorted_count, native_input(in),
                                    native_iterator(out), count, native_order<void>(order));
}

// The sorted items and the queries each make `row_count` rows. A query is sought in its own row, and out[i]
// counts from the start of that row.
template <class Backend, class Sorted, class In, class Out, class Less = less>
  requires detail::direct_call<Backend, Sorted, In, Out, Less>
void lower_bound_by_row(Backend backend, Sorted sorted, detail::integer_argument sorted_count, In in, Out out,
                        detail::integer_argument count, detail::integer_argument row_count, Less order = {}) {
  using namespace detail;
  search_by_row<bound_kind::lower>(backend, native_input(sorted), native_input(in), native_iterator(out),
                                   {count, sorted_count, row_count}, native_order<void>(order));
}

template <class Backend, class Sorted, class In, class Out, class Less = less>
  requires detail::direct_call<Backend, Sorted, In, Out, Less>
void upper_bound_by_row(Backend backend, Sorted sorted, detail::integer_argument sorted_count, In in, Out out,
                        detail::integer_argument count, detail::integer_argument row_count, Less order = {}) {
  using namespace detail;
  search_by_row<bound_kind::upper>(backend, native_input(sorted), native_input(in), native_iterator(out),
                                   {count, sorted_count, row_count}, native_order<void>(order));
}

LANEFOLD_TAKES_RANGES(lower_bound)
LANEFOLD_TAKES_RANGES(upper_bound)
LANEFOLD_TAKES_RANGES(lower_bound_by_row)
LANEFOLD_TAKES_RANGES(upper_bound_by_row)

}  // namespace lanefold
