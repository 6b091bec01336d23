// Checks a job's memory and hands the job to its back end.
#pragma once

#include <lanefold/backends/backend.hpp>
#include <lanefold/backends/host.hpp>
#include <lanefold/iterators/access.hpp>

#if defined(__CUDACC__)
#include <lanefold/backends/cuda.hpp>
#endif

namespace lanefold::detail {

template <class Iterator>
struct operand {
  const Iterator& iterator;
  int64 count;
  operand_role role;

  template <class Visitor>
  void for_each_use(const Visitor& visit) const {
    access::for_each_leaf(iterator, [&](const leaf& memory) { visit(buffer_use{memory, count, role}); });
  }
};

template <class Iterator>
operand(Iterator, int64, operand_role) -> operand<Iterator>;

template <class Backend, class... Iterators>
void check_operands(const Backend& backend, caller_scratch scratch, const operand<Iterators>&... operands) {
  const auto for_each_use = [&](const auto& visit) { (operands.for_each_use(visit), ...); };
  check_buffers(for_each_use);
  for_each_use([&](const buffer_use& use) { check_scratch_overlap(scratch, use); });
  if constexpr (runs_kernels<Backend>) {
    for_each_use([&](const buffer_use& use) {
      if (use.count == 0) return;
      kernel_backend<Backend>::check_reachable(backend, use.used_byte(), role_name(use.role));
    });
  }
}

// An algorithm's pure functions of a count.
struct scheduler {
  item_facts items;
  schedule (*plan)(int64, item_facts, const tuning&);
  uint64 (*scratch_bound)(int64, item_facts, const tuning&);
};

template <class Backend>
uint64 scratch_bytes_for(const Backend& backend, int64 count, const scheduler& algorithm) {
  check_count(count);
  if constexpr (runs_kernels<Backend>) {
    return algorithm.scratch_bound(count, algorithm.items, kernel_backend<Backend>::device_tuning(backend));
  } else {
    return 0;
  }
}

template <class Backend, class Job>
void dispatch(const Backend& backend, const Job& job, int64 count, const scheduler& algorithm,
              caller_scratch scratch) {
  if constexpr (runs_kernels<Backend>) {
    using device = kernel_backend<Backend>;
    const schedule plan = algorithm.plan(count, algorithm.items, device::device_tuning(backend));
    if (plan.tiles.tile_count == 0) return;
    void* records = nullptr;
    if (scratch.data != nullptr)
      records = aligned_scratch(scratch, scratch_bytes_for(backend, count, algorithm));
    if (records != nullptr) device::check_reachable(backend, records, "the scratch");
    device::launch(backend, job, plan, records);
  } else {
    run_on_host(job, host_call{count, openmp_team});
  }
}

}  // namespace lanefold::detail
