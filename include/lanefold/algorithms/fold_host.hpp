// What all scans and reduces have in common on the host.
#pragma once

#include <lanefold/algorithms/host_call.hpp>
#include <lanefold/algorithms/init.hpp>
#include <lanefold/core/partial.hpp>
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

  [[nodiscard]] partial<T> join(const partial<T>& left, const partial<T>& right) const {
    if (!left.exists || !right.exists) return left.exists ? left : right;
    return {combine(left.value, right.value), true};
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

// Writes the prefixes of items [first, end), starting from `sum`. Gives the fold up to the end.
template <bool Exclusive, class T, class Folder, class Out>
// NOLINTNEXTLINE(performance-unnecessary-value-param): no store can change a copy
T scan_onto(T sum, const Folder folder, const Out out, int64 first, int64 end) {
  for (int64 index = first; index < end; ++index) {
    const T next = folder.combine(sum, folder.item(index));
    access::write(out, index, Exclusive ? sum : next);
    sum = next;
  }
  return sum;
}

template <class T, class Init>
partial<T> start_on_host(const Init& init) {
  return {read_init<T>(init), has_init<Init>};
}

// Carries `sum` through items [first, end), which a scan writes out on the way.
template <fold_kind Kind, class T, class Folder, class Out>
partial<T> carry_through(const partial<T>& sum, const Folder& folder, const Out& out, int64 first,
                         int64 end) {
  if (first >= end) return sum;
  if constexpr (Kind == fold_kind::reduce) {
    return folder.join(sum, {folder.fold(first, end), true});
  } else {
    const T start = sum.exists ? sum.value : folder.item(first);
    if (!sum.exists) access::write(out, first++, start);
    return {scan_onto<Kind == fold_kind::exclusive_scan>(start, folder, out, first, end), true};
  }
}

}  // namespace lanefold::detail
