// The fold of a sequence. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/fold/reduce/host.hpp>
#include <lanefold/algorithms/fold/reduce/kernel.hpp>
#include <lanefold/algorithms/fold/reduce/schedule.hpp>
#include <lanefold/calls/dispatch.hpp>
#include <lanefold/calls/fold_call.hpp>
#include <lanefold/calls/ranges.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {

// *out = init op in[0] op ... op in[count - 1]
template <class Backend, class In, class Out, class Count, class Op = plus, class Init = no_init_t,
          class... Options>
  requires detail::direct_call<Backend, In, Out, Op>
void reduce(Backend backend, In in, Out out, Count count, Op op = {}, Init init = Init(),
            Options... options) {
  using namespace detail;
  using types =
      fold_call<fold_kind::reduce, fold_scope::whole, Backend, In, Out, Count, Op, Init, Options...>;
  if constexpr (report<types::find_mistake()>()) {
    using T = typename types::accumulator;
    constexpr int length = reduce_packet_length(sizeof(T), access::packets<typename types::in>().length,
                                                is_exact<unmarked_type<typename types::op>, T>);
    const reduce_job<T, length, typename types::in, typename types::out, typename types::op,
                     typename types::init>
        job{native_input(in), native_iterator(out), native_operator(op), native_init(init)};
    const auto terms = terms_of(count, options...);
    constexpr bool needs_items = !has_init<Init> && !reduces_no_items<T, typename types::op>;
    if (needs_items && terms.is_fixed && !is_scratch_query<Backend>)
      check_reduce_has_items(terms.sizes.count);
    detail::dispatch(backend, job, reduce_scheduler(sizeof(T), length), terms,
                     operand{job.in, every_item, operand_role::input},
                     operand{job.out, 1, operand_role::output}, operand{job.init, 1, operand_role::init},
                     captures_of(job.op));
  }
}

LANEFOLD_TAKES_RANGES(reduce)

}  // namespace lanefold
