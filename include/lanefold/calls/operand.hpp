// One iterator of a call, and the checks on its memory.
#pragma once

#include <lanefold/algorithms/framework/bounded_output.hpp>
#include <lanefold/algorithms/framework/check/job.hpp>
#include <lanefold/backends/backend.hpp>
#include <lanefold/iterators/access.hpp>
#include <lanefold/iterators/reverse.hpp>  // It lets the checks see beneath std::reverse_iterator.

namespace lanefold::detail {

template <class Iterator>
struct operand {
  const Iterator& iterator;
  int64 count;  // How many items are sure to exist, or every_item.
  operand_role role;

  template <class Visitor>
  void for_each_use(int64 call_count, const Visitor& visit) const {
    const int64 items = count == every_item ? call_count : count;
    int place = 0;
    access::for_each_leaf(iterator,
                          [&](const leaf& memory) { visit(buffer_use{memory, items, role, place++}); });
  }
};

// A reference marks a function, which captures.hpp looks into.
template <class Function>
struct operand<const Function&> {
  const Function& function;

  template <class Visitor>
  void for_each_use(int64, const Visitor&) const {}
};

template <class Iterator>
operand(Iterator, int64, operand_role) -> operand<Iterator>;

// An output that only has to hold what the data turns out to give.
template <class Iterator>
operand<Iterator> open_ended(const bounded_output<Iterator>& out, int64 call_count, operand_role role) {
  return {out.items, call_count > 0 && out.capacity > 0 ? 1 : 0, role};
}

template <class Backend, class... Iterators>
void check_operands(const Backend& backend, int64 count, caller_scratch scratch,
                    const operand<Iterators>&... operands) {
  const auto for_each_use = [&](const auto& visit) { (operands.for_each_use(count, visit), ...); };
  check_buffers(for_each_use);
  for_each_use([&](const buffer_use& use) { check_scratch_overlap(scratch, use); });
  if constexpr (runs_kernels<Backend>) {
    for_each_use([&](const buffer_use& use) {
      if (use.count == 0) return;
      kernel_backend<Backend>::check_reachable(backend, use.used_byte(), role_name(use.role));
    });
  }
}

}  // namespace lanefold::detail
