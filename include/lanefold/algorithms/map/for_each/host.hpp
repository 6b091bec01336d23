// A for_each on CPU threads.
#pragma once

#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/algorithms/map/for_each/job.hpp>

namespace lanefold::detail {

// The job is a copy, so that the compiler knows that no store changes it.
template <bool GivesCopies, class In, class Function>
void visit_block(const for_each_job<GivesCopies, In, Function> job, const host_block block) {
  for (int64 index = block.first; index < block.end; ++index) {
    if constexpr (GivesCopies) {
      const value_of<In> item = access::read(job.in, index);
      on_host::visit(job.function, &item, 0);
    } else {
      on_host::visit(job.function, job.in, index);
    }
  }
}

template <bool GivesCopies, class In, class Function>
void run_on_host(const for_each_job<GivesCopies, In, Function>& job, const host_call& call) {
  for_each_block(call, small_host_block_items(sizeof(value_of<In>)), block_order::any,
                 [&](const host_block& block, turnstile&) { visit_block(job, block); });
}

}  // namespace lanefold::detail
