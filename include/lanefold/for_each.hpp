// Calls a function for its effects. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/transform/visit.hpp>
#include <lanefold/iterators/counting.hpp>
#include <lanefold/transform.hpp>

namespace lanefold {
namespace detail {

template <class Backend, class In, class Count, class Function>
constexpr mistake find_visit_mistake() {
  if constexpr (constexpr mistake found = find_input_mistake<Backend, Count, In>(); found != mistake::none) {
    return found;
  } else {
    return unless(has_hidden_signature<Function> || callable<Function, reference_of<In>>, mistake::visitor);
  }
}

}  // namespace detail

// Calls function(in[i]) once for each item, in any order. It may change the item through a reference.
template <class Backend, class In, class Count, class Function>
  requires detail::not_a_thrust_policy<Backend>
void for_each(Backend backend, In in, Count count, Function function) {
  using namespace detail;
  using items = output_type<In>;
  if constexpr (report<find_visit_mistake<Backend, items, Count, Function>()>()) {
    using indices = zip_iterator<counting_iterator<int64>>;
    const transform_job<1, indices, discard_iterator, visit_at<side_of<Backend>, items, Function>> job{
        indices(counting_iterator(int64{0})), {}, {native_iterator(in), function}};
    detail::dispatch(backend, job, transform_scheduler(access::packets<items>().leaf_bytes, 1),
                     terms_of(count), operand{job.op.in, every_item, operand_role::input});
  }
}

}  // namespace lanefold
