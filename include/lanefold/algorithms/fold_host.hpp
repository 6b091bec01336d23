// What scan and reduce have in common on the host.
#pragma once

#include <lanefold/algorithms/host_call.hpp>
#include <lanefold/algorithms/init.hpp>
#include <lanefold/iterators/access.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

// An input and an operator, both in terms of the accumulator T. Loops work on a copy of it, so that the
// compiler knows that no store changes it.
template <class T, class In, class Op>
struct host_folder {
  In in;
  Op op;

  [[nodiscard]] T item(int64 index) const { return detail::convert<T>(access::read(in, index)); }

  [[nodiscard]] T combine(const T& left, const T& right) const {
    return detail::convert<T>(detail::call_on_host(unmarked(op), left, right));
  }

  // Of at least one item.
  [[nodiscard]] T fold(int64 first, int64 end) const {
    // Independent chains hide the operator's latency. Where the order is free they interleave, which
    // lets the compiler use vector instructions.
    constexpr bool interleaves = is_commutative<Op, T>;
    constexpr int chains = clamped<int>(128 / sizeof(T), 1, interleaves ? 64 : 4);
    const int64 steps = (end - first) / chains;
    if (steps == 0) return fold_onto(item(first), first + 1, end);

    const auto item_of = [&](int chain, int64 step) {
      return item(first + (interleaves ? step * chains + chain : chain * steps + step));
    };
    packet<T, chains> sums;
    for (int chain = 0; chain < chains; ++chain) sums[chain] = item_of(chain, 0);
    for (int64 step = 1; step < steps; ++step) {
      for (int chain = 0; chain < chains; ++chain) sums[chain] = combine(sums[chain], item_of(chain, step));
    }
    T sum = sums[0];
    for (int chain = 1; chain < chains; ++chain) sum = combine(sum, sums[chain]);
    return fold_onto(sum, first + steps * chains, end);
  }

  [[nodiscard]] T fold_onto(T sum, int64 first, int64 end) const {
    for (int64 index = first; index < end; ++index) sum = combine(sum, item(index));
    return sum;
  }
};

template <class T, class In, class Op>
host_folder<T, In, Op> make_host_folder(const In& in, const Op& op) {
  return {in, op};
}

// A placeholder where there is no init.
template <class T, class Init>
T read_init(const Init& init) {
  if constexpr (has_init<Init>) {
    return detail::convert<T>(access::read(init, 0));
  } else {
    return placeholder<T>();
  }
}

}  // namespace lanefold::detail
