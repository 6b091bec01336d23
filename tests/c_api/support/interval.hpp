// An item and op that expose any swapped, repeated, missing or invented operand.
#pragma once

#include <cstdint>
#include <ostream>
#include <vector>

#include <lanefold/jit.hpp>

#include "c_api/support/oracle.hpp"

namespace lanefold::test {

struct interval {
  std::int32_t begin;
  std::int32_t end;

  bool operator==(const interval&) const = default;

  friend std::ostream& operator<<(std::ostream& out, const interval& item) {
    return out << '(' << item.begin << ", " << item.end << ')';
  }
};

}  // namespace lanefold::test

template <>
inline lanefold::jit::type lanefold::jit::type_of<lanefold::test::interval>() {
  using test::interval;
  return struct_type<interval>("interval", {{"begin", &interval::begin}, {"end", &interval::end}});
}

namespace lanefold::test {

// (first, first + 1), (first + 1, first + 2), ...
inline std::vector<interval> unit_intervals(std::int64_t count, std::int32_t first = 0) {
  return tabulate(count, [&](std::int64_t index) {
    const auto begin = static_cast<std::int32_t>(first + index);
    return interval{begin, begin + 1};
  });
}

// (0, first_end), (0, first_end + 1), ...
inline std::vector<interval> intervals_from_zero(std::int64_t count, std::int32_t first_end) {
  return tabulate(
      count, [&](std::int64_t index) { return interval{0, static_cast<std::int32_t>(first_end + index)}; });
}

// Raises the flag that its state points to unless the operands adjoin, even if its result is thrown away.
inline jit::stateful_op<std::int32_t*> join_intervals() {
  return jit::make_stateful_op<interval, std::int32_t*>(R"(
      [](int32_t* violated, interval left, interval right) {
        if (left.end != right.begin || left.begin >= left.end || right.begin >= right.end) *violated = 1;
        return interval{left.begin, right.end};
      })");
}

}  // namespace lanefold::test
