// Scans and reduces across a warp or a block, for users' kernels and teams. docs/collectives.md states the
// semantics.
#pragma once

#include <lanefold/collectives/block_shape.hpp>
#include <lanefold/collectives/fold.hpp>
#include <lanefold/operators/function_objects.hpp>

namespace lanefold {

// A thread's own result, and the fold of all threads' values.
template <class T>
struct scanned {
  T prefix;
  T total;
};

// The shared memory of a block's scans and reduces of T.
template <class T>
struct alignas(detail::widest_access) fold_memory {
  detail::uint8 bytes[detail::most_threads_in_block / detail::warp_lanes * sizeof(T)];
};

namespace detail {

// The parameter takes its type from another.
template <class T>
using same_as_value = typename type_tag<T>::type;

template <class T, class Op>
LANEFOLD_DEVICE void check_fold() {
  static_assert(!is_never_associative<Op, T>,
                "lanefold: the operator is not associative, as that of a scan or reduce must be");
  static_assert(!(is_same<T, bool> && is_same<Op, plus>),
                "lanefold: a collective's sum of bools would be a bool; give integers, or use logical_or");
}

template <class T, class Op>
struct folding {
  const Op& op;

  LANEFOLD_DEVICE T operator()(const T& left, const T& right) const {
    return detail::convert<T>(call_in_kernel(op, left, right));
  }
};

// A reduce of no values has no result, so that is reported.
LANEFOLD_DEVICE int threads_with_values(int64 count, int threads) {
  if (count < 1) report({fault_kind::no_items});
  return static_cast<int>(clamped<int64>(count, 1, threads));
}

// The fold of what comes before this thread, if anything does, and that of all. Only the first `wanted`
// threads have values.
template <class T, class Op>
LANEFOLD_DEVICE block_prefix<T> fold_threads_of_block(fold_memory<T>& memory, const T& value, const Op& op,
                                                      int64 wanted = most_threads_in_block) {
  check_fold<T, Op>();
  if (!check_whole_warps<T>()) return {{value, false}, value};
  const int count = threads_with_values(wanted, block_threads());
  using carried = carrier<T>;
  const partial<carried> mine{detail::bit_cast<carried>(value), thread_index() < count};
  const block_prefix<carried> found = block_scan(
      mine, divide_up(count, int{warp_lanes}), staged_items<carried>(memory.bytes), accumulating<T, Op>{op});
  sync_block();  // The caller may use the memory again at once.
  return {{detail::bit_cast<T>(found.before.value), found.before.exists}, detail::bit_cast<T>(found.total)};
}

template <class T, int Items, class Op>
LANEFOLD_DEVICE T fold_own_items(const T (&items)[Items], const Op& op) {
  T sum = items[0];
  LANEFOLD_UNROLL
  for (int item = 1; item < Items; ++item) sum = folding<T, Op>{op}(sum, items[item]);
  return sum;
}

}  // namespace detail

// ---- Across a warp. Every lane must call these.

template <class T, class Op = plus>
LANEFOLD_DEVICE scanned<T> warp_inclusive_scan(const T& value, const Op& op = {}) {
  using namespace detail;
  check_fold<T, Op>();
  if (!check_whole_warps<T>()) return {value, value};
  const T prefix = detail::warp_scan<sizeof(T) <= widest_access>(value, warp_lanes, folding<T, Op>{op});
  return {prefix, detail::shuffle(prefix, warp_lanes - 1)};
}

// The total includes `init`.
template <class T, class Op>
LANEFOLD_DEVICE scanned<T> warp_exclusive_scan(const T& value, const Op& op, detail::same_as_value<T> init) {
  using namespace detail;
  if (!check_whole_warps<T>()) return {value, value};
  const bool is_first = lane_index() == 0;
  const scanned<T> through =
      lanefold::warp_inclusive_scan(is_first ? folding<T, Op>{op}(init, value) : value, op);
  const T before = detail::shuffle(through.prefix, lane_index() - 1);
  return {is_first ? init : before, through.total};
}

// Gives every lane the fold of the first `count` lanes' values.
template <class T, class Op = plus>
LANEFOLD_DEVICE T warp_reduce(const T& value, const Op& op = {}, detail::int64 count = detail::warp_lanes) {
  using namespace detail;
  check_fold<T, Op>();
  if (!check_whole_warps<T>()) return value;
  const int lanes = threads_with_values(count, warp_lanes);
  return detail::shuffle(detail::warp_scan<sizeof(T) <= widest_access>(value, lanes, folding<T, Op>{op}),
                         lanes - 1);
}

// ---- Across a block. Every thread must call these.

template <class T, class Op = plus>
LANEFOLD_DEVICE scanned<T> block_inclusive_scan(fold_memory<T>& memory, const detail::same_as_value<T>& value,
                                                const Op& op = {}) {
  using namespace detail;
  const auto [before, total] = fold_threads_of_block(memory, value, op);
  return {before.exists ? folding<T, Op>{op}(before.value, value) : value, total};
}

// The total includes `init`.
template <class T, class Op>
LANEFOLD_DEVICE scanned<T> block_exclusive_scan(fold_memory<T>& memory, const detail::same_as_value<T>& value,
                                                const Op& op, detail::same_as_value<T> init) {
  using namespace detail;
  if (!check_whole_warps<T>()) return {value, value};
  const T mine = thread_index() == 0 ? folding<T, Op>{op}(init, value) : value;
  const auto [before, total] = fold_threads_of_block(memory, mine, op);
  return {before.exists ? before.value : init, total};
}

// Gives every thread the fold of the first `count` threads' values.
template <class T, class Op = plus>
LANEFOLD_DEVICE T block_reduce(fold_memory<T>& memory, const detail::same_as_value<T>& value,
                               const Op& op = {}, detail::int64 count = detail::most_threads_in_block) {
  using namespace detail;
  return fold_threads_of_block(memory, value, op, count).total;
}

// ---- Likewise where each thread has consecutive items. Scans replace them, and give the total.

template <class T, int Items, class Op = plus>
LANEFOLD_DEVICE T block_inclusive_scan(fold_memory<T>& memory, T (&items)[Items], const Op& op = {}) {
  using namespace detail;
  const auto [before, total] = fold_threads_of_block(memory, fold_own_items(items, op), op);
  if (before.exists) items[0] = folding<T, Op>{op}(before.value, items[0]);
  LANEFOLD_UNROLL
  for (int item = 1; item < Items; ++item) items[item] = folding<T, Op>{op}(items[item - 1], items[item]);
  return total;
}

template <class T, int Items, class Op>
LANEFOLD_DEVICE T block_exclusive_scan(fold_memory<T>& memory, T (&items)[Items], const Op& op,
                                       detail::same_as_value<T> init) {
  using namespace detail;
  auto [sum, total] = lanefold::block_exclusive_scan(memory, fold_own_items(items, op), op, init);
  LANEFOLD_UNROLL
  for (T& item : items) {
    const T next = folding<T, Op>{op}(sum, item);
    item = sum;
    sum = next;
  }
  return total;
}

template <class T, int Items, class Op = plus>
LANEFOLD_DEVICE T block_reduce(fold_memory<T>& memory, const T (&items)[Items], const Op& op = {}) {
  return lanefold::block_reduce(memory, detail::fold_own_items(items, op), op);
}

}  // namespace lanefold
