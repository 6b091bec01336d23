// Finds the pointers that a call's functions hold into what it writes.
#pragma once

#include <lanefold/calls/operand.hpp>
#include <lanefold/iterators/captures.hpp>

namespace lanefold::detail {

// An op, as one of the operands of `dispatch`.
template <class Function>
operand<const Function&> captures_of(const Function& function) {
  return {function};
}

template <class Check>
struct capture_visitor {
  const Check& check;

  void operator()(const leaf& found) const {
    if (!found.is_captured) return;
    leaf pointee{found.origin, 1, 1};  // The adaptors above a function do not move what it points to.
    pointee.may_end_a_range = found.may_end_a_range;
    check(buffer_use{pointee, 1, operand_role::op_state});
  }
};

template <class Check>
inline constexpr bool takes_states<capture_visitor<Check>> = true;

template <class Iterator, class Visitor>
void for_each_capture(const operand<Iterator>& used, const Visitor& visit) {
  access::for_each_leaf(used.iterator, visit);
}

template <class Function, class Visitor>
void for_each_capture(const operand<const Function&>& used, const Visitor& visit) {
  visit_captures(used.function, visit);
}

template <class... Iterators>
void check_captures(int64 count, caller_scratch scratch, const operand<Iterators>&... operands) {
  const auto check = [&](const buffer_use& pointee) {
    const auto check_use = [&](const buffer_use& use) {
      // A reduce's one result is written after all is read.
      const bool is_written_last = use.role == operand_role::output && use.count == 1;
      if (use.is_written() && !is_written_last) check_overlap(use, pointee);
    };
    (operands.for_each_use(count, check_use), ...);
    check_scratch_overlap(scratch, pointee);
  };
  (for_each_capture(operands, capture_visitor<decltype(check)>{check}), ...);
}

template <class... Iterators>
bool may_point_into(const footprint& written, const operand<Iterators>&... operands) {
  bool is_found = false;
  const auto look = [&](const buffer_use& pointee) { is_found = is_found || meet(written, pointee.bytes()); };
  (for_each_capture(operands, capture_visitor<decltype(look)>{look}), ...);
  return is_found;
}

}  // namespace lanefold::detail
