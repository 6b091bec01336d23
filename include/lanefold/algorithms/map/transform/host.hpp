// A transform on CPU threads.
#pragma once

#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/map/transform/job.hpp>
#include <lanefold/iterators/access.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

// The job is a copy, so that the compiler knows that no store changes it.
template <class Job, int... Indices>
void transform_block(const Job job, const host_block block, index_list<Indices...>) {
  for (int64 index = block.first; index < block.end; ++index) {
    [[maybe_unused]] const auto arguments = access::read(job.inputs, index);
    access::write(job.out, index, detail::call_on_host(unmarked(job.op), get<Indices>(arguments)...));
  }
}

template <int Length, class Inputs, class Out, class Op>
void run_on_host(const transform_job<Length, Inputs, Out, Op>& job, const host_call& call) {
  using arguments = value_of<Inputs>;
  for_each_block(call, small_host_block_items(sizeof(arguments)), block_order::any,
                 [&](const host_block& block, turnstile&) {
                   transform_block(job, block, make_index_list<arguments::size>{});
                 });
}

}  // namespace lanefold::detail
