// Calls a function for its effects. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/map/for_each/host.hpp>
#include <lanefold/algorithms/map/for_each/kernel.hpp>
#include <lanefold/algorithms/map/for_each/schedule.hpp>
#include <lanefold/calls/ranges.hpp>

namespace lanefold {
namespace detail {

// Another library's adaptor stays as it is, since the function expects that library's kind of reference.
template <class In>
auto visited_iterator(const In& in) {
  if constexpr (is_pointer<output_type<In>>) {
    return native_iterator(in);
  } else {
    return in;
  }
}

template <class Backend, class In, class Count, class Function>
constexpr mistake find_visit_mistake() {
  if constexpr (constexpr mistake found = find_input_mistake<Backend, Count, In>(); found != mistake::none) {
    return found;
  } else {
    // A wrapped reference counts as the plain one. A generator's item stays a temporary, which `T&` cannot
    // take.
    using argument = decltype(detail::unwrapped(declval<reference_of<In>&>()));
    using visited =
        conditional<is_same<plain<argument>, plain<reference_of<In>>>, reference_of<In>, argument>;
    return unless(has_hidden_signature<Function> || callable<Function, visited>, mistake::visitor);
  }
}

}  // namespace detail

// Calls function(in[i]) once for each item, in any order. It may change the item through a reference.
template <class Backend, class In, class Count, class Function>
  requires detail::direct_call<Backend, In, Function>
void for_each(Backend backend, In in, Count count, Function function) {
  using namespace detail;
  using items = decltype(visited_iterator(in));
  if constexpr (report<find_visit_mistake<Backend, items, Count, Function>()>()) {
    // Only a copy can have its bools normalised.
    constexpr bool gives_copies = has_bools<value_of<items>> && takes_by_value<Function, value_of<items>>;
    const for_each_job<gives_copies, items, Function> job{visited_iterator(in), function};
    detail::dispatch(backend, job, for_each_scheduler(access::packets<items>()), terms_of(count),
                     operand{job.in, every_item, operand_role::input});
  }
}

LANEFOLD_TAKES_RANGES(for_each)

}  // namespace lanefold
