// The fold of a sequence. docs/algorithms.md states the semantics.
#pragma once

#include <cstddef>
#include <cstdint>

#include <lanefold/algorithms/reduce/host.hpp>
#include <lanefold/algorithms/reduce/kernel.hpp>
#include <lanefold/algorithms/reduce/schedule.hpp>
#include <lanefold/calls/dispatch.hpp>
#include <lanefold/calls/fold_call.hpp>

namespace lanefold {
namespace detail {

template <class Types, class Accumulator = typename Types::accumulator>
inline constexpr scheduler reduce_scheduler{
    {sizeof(Accumulator),
     reduce_packet_length(sizeof(Accumulator), access::packets<typename Types::in>().length,
                          is_exact<unmarked_type<typename Types::op>, Accumulator>)},
    reduce_schedule,
    reduce_scratch_bound};

}  // namespace detail

// *out = init op in[0] op ... op in[count - 1]
template <class Backend, class In, class Out, class Op = plus, class Init = no_init_t, class... Options>
  requires detail::not_a_thrust_policy<Backend>
void reduce(Backend backend, In in, Out out, std::int64_t count, Op op = {}, Init init = Init(),
            Options... options) {
  using namespace detail;
  using types = fold_call<fold_kind::reduce, Backend, In, Out, Op, Init, Options...>;
  if constexpr (report<types::find_mistake()>()) {
    constexpr scheduler algorithm = reduce_scheduler<types>;
    using job_type =
        reduce_job<typename types::accumulator, algorithm.items.packet_length, typename types::in,
                   typename types::out, typename types::op, typename types::init>;
    const job_type job{native_input(in), native_iterator(out), native_operator(op), native_init(init)};
    check_count(count);
    check_reduce_has_value(count, has_init<Init>);
    check_operands(backend, scratch_among(options...), operand{job.in, count, operand_role::input},
                   operand{job.out, 1, operand_role::output}, operand{job.init, 1, operand_role::init});
    detail::dispatch(backend, job, count, algorithm, scratch_among(options...));
  }
}

// Enough scratch for a reduce with these arguments, or with a smaller count.
template <class Backend, class In, class Out, class Op = plus, class Init = no_init_t, class... Options>
std::size_t reduce_scratch_bytes(Backend backend, In, Out, std::int64_t count, Op = {}, Init = Init(),
                                 Options...) {
  using types = detail::fold_call<detail::fold_kind::reduce, Backend, In, Out, Op, Init, Options...>;
  if constexpr (detail::report<types::find_mistake()>()) {
    return detail::scratch_bytes_for(backend, count, detail::reduce_scheduler<types>);
  } else {
    return 0;
  }
}

}  // namespace lanefold
