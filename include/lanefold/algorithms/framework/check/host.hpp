// A check on CPU threads.
#pragma once

#include <lanefold/algorithms/framework/check/job.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>

namespace lanefold::detail {

template <class Check>
fault find_fault(const Check& check, int64 items, const host_call& call) {
  fault first;
  const auto search = [&](const host_block& block, turnstile& turns) {
    int64 position = block.first;
    while (position < block.end && !check.at(position, items).exists()) ++position;
    if (!turns.wait(block.index)) return;
    if (position < block.end && !first.exists()) first = check.at(position, items);
    turns.pass(block.index);
  };
  for_each_block(call.with_count(check.positions(items)), host_block_items(sizeof(int32)),
                 block_order::in_turn, search);
  return first;
}

template <int Number = 0, class Source, class... Checks>
finding inspect_on_host(const check_job<Source, Checks...>& job, const host_call& call) {
  if constexpr (Number == sizeof...(Checks)) {
    return {};
  } else {
    const fault first = find_fault(get<Number>(job.checks), job.item_count(call.count), call);
    return first.exists() ? finding{first, Number} : inspect_on_host<Number + 1>(job, call);
  }
}

}  // namespace lanefold::detail
