// One iterator of a call, and the checks on its memory.
#pragma once

#include <lanefold/algorithms/framework/check/job.hpp>
#include <lanefold/backends/backend.hpp>
#include <lanefold/core/callback.hpp>
#include <lanefold/iterators/access.hpp>
#include <lanefold/iterators/reverse.hpp>  // It lets the checks see beneath std::reverse_iterator.

namespace lanefold::detail {

// It has one type, or every check would compile its own walk through every iterator.
using use_visitor = callback<buffer_use>;

template <class Iterator>
struct operand {
  const Iterator& iterator;
  int64 count;  // How many items are sure to exist, or every_item.
  operand_role role;
  bool is_open_ended = false;

  void for_each_use(int64 call_count, use_visitor visit) const {
    const int64 items = count == every_item ? call_count : count;
    int place = 0;
    access::for_each_leaf(iterator, [&](const leaf& memory) {
      visit({.memory = memory,
             .count = items,
             .role = role,
             .place = place++,
             .is_open_ended = is_open_ended,
             .is_for_one_item = call_count == 1});
    });
  }
};

// A reference marks a function, which captures.hpp looks into.
template <class Function>
struct operand<const Function&> {
  const Function& function;

  void for_each_use(int64, use_visitor) const {}
};

template <class Iterator>
operand(Iterator, int64, operand_role) -> operand<Iterator>;

template <class Backend>
void check_uses(const Backend& backend, caller_scratch scratch, callback<use_visitor> for_each_use) {
  check_buffers([&](const auto& check) { for_each_use([&](const buffer_use& use) { check(use); }); });
  if (scratch.data != nullptr)
    for_each_use([&](const buffer_use& use) { check_scratch_overlap(scratch, use); });
  if constexpr (runs_kernels<Backend>) {
    for_each_use([&](const buffer_use& use) {
      if (use.count == 0) return;
      kernel_backend<Backend>::check_reachable(backend, use.used_byte(), role_name(use.role));
    });
  }
}

template <class Backend, class... Iterators>
void check_operands(const Backend& backend, int64 count, caller_scratch scratch,
                    const operand<Iterators>&... operands) {
  check_uses(backend, scratch, [&](use_visitor visit) { (operands.for_each_use(count, visit), ...); });
}

}  // namespace lanefold::detail
