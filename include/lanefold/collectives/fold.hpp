// Folds across a thread's items, a warp and a block. Operators have no identity and see only real values, in
// order; the bracketing depends on positions alone.
#pragma once

#include <lanefold/collectives/staging.hpp>
#include <lanefold/core/partial.hpp>

namespace lanefold::detail {

// The form in which an accumulator travels between calls of the operator. The compiler follows a struct's
// padding byte by byte, which for a large one takes it many seconds.
template <class T>
using carrier = conditional<(sizeof(T) > max_packet_bytes && sizeof(T) % 4 == 0), raw<sizeof(T)>, T>;

// A user's operator as a function from two carried accumulators to one.
template <class Accumulator, class Op>
struct accumulating {
  using T = carrier<Accumulator>;
  // Larger items overflow the registers anyway, so one copy of the operator costs little and builds sooner.
  static constexpr int max_inlined_bytes = 128;

  const Op& op;

  LANEFOLD_DEVICE T operator()(const T& left, const T& right) const {
    if constexpr (sizeof(T) > max_inlined_bytes) {
      T result = left;
      apply_out_of_line(result, right);
      return result;
    } else {
      return apply(left, right);
    }
  }

  [[nodiscard]] LANEFOLD_DEVICE T apply(const T& left, const T& right) const {
    const auto result =
        call_in_kernel(op, detail::bit_cast<Accumulator>(left), detail::bit_cast<Accumulator>(right));
    return detail::bit_cast<T>(detail::convert<Accumulator>(result));
  }

  LANEFOLD_DEVICE_OUT_OF_LINE void apply_out_of_line(T& left, const T& right) const {
    left = apply(left, right);
  }

  LANEFOLD_DEVICE partial<T> append(const partial<T>& left, const T& right) const {
    return {left.exists ? (*this)(left.value, right) : right, true};
  }

  LANEFOLD_DEVICE partial<T> join(const partial<T>& left, const partial<T>& right) const {
    return right.exists ? append(left, right.value) : left;
  }
};

// Carries `sum` on through a thread's items, reading Length items at a time. They may be narrower than T.
template <int Length, class Item, class T, class Combine>
LANEFOLD_DEVICE partial<T> thread_fold(const staged_items<Item>& staged, thread_items my_items,
                                       partial<T> sum, const Combine& combine) {
  const int end = my_items.first + my_items.count;
  int index = my_items.first;
  LANEFOLD_KEEP_ROLLED
  for (; index + Length <= end; index += Length) {
    const packet<Item, Length> items = staged.template load<Length>(index);
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item) sum = combine.append(sum, detail::convert<T>(items[item]));
  }
  if constexpr (Length > 1) return thread_fold<1>(staged, {index, end - index}, sum, combine);
  return sum;
}

// Replaces a thread's items by their prefixes, starting from `sum`. Gives the fold through the last one.
template <bool Exclusive, int Length, class T, class Combine>
LANEFOLD_DEVICE partial<T> thread_scan(const staged_items<T>& staged, thread_items my_items, partial<T> sum,
                                       const Combine& combine) {
  const int end = my_items.first + my_items.count;
  int index = my_items.first;
  LANEFOLD_KEEP_ROLLED
  for (; index + Length <= end; index += Length) {
    packet<T, Length> items = staged.template load<Length>(index);
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item) {
      const partial<T> next = combine.append(sum, items[item]);
      items[item] = Exclusive ? sum.value : next.value;
      sum = next;
    }
    staged.store(index, items);
  }
  if constexpr (Length > 1) return thread_scan<Exclusive, 1>(staged, {index, end - index}, sum, combine);
  return sum;
}

// An inclusive Kogge-Stone scan of the first `lanes` lanes' values. Every lane must call it.
template <bool Unrolls = false, class T, class Combine>
LANEFOLD_DEVICE T warp_scan(T value, int lanes, const Combine& combine) {
  const int lane = lane_index();
  const auto step = [&](int distance) {
    const T left = detail::shuffle(value, lane - distance);
    if (lane >= distance && lane < lanes) value = combine(left, value);
  };
  if constexpr (Unrolls) {
    LANEFOLD_UNROLL
    for (int distance = 1; distance < warp_lanes; distance *= 2) step(distance);
  } else {
    LANEFOLD_KEEP_ROLLED
    for (int distance = 1; distance < lanes; distance *= 2) step(distance);
  }
  return value;
}

template <class T>
struct block_prefix {
  partial<T> before;  // The fold of all earlier threads, if this thread has a value.
  T total;
};

// Scans the threads' values. Threads that have one come first, and there is at least one. Every thread must
// call it.
template <class T, class Combine>
LANEFOLD_DEVICE block_prefix<T> block_scan(const partial<T>& mine, int warps_with_values,
                                           const staged_items<T>& warp_totals, const Combine& combine) {
  const int lane = lane_index();
  const int warp = warp_index();
  const int lanes = count_bits(ballot(mine.exists));
  const T in_warp = warp_scan(mine.value, lanes, combine);
  if (lane == lanes - 1) warp_totals.set(warp, in_warp);
  sync_block();

  const T warp_total = lane < warps_with_values ? warp_totals.get(lane) : placeholder<T>();
  const T in_block = warp_scan(warp_total, warps_with_values, combine);
  const partial<T> earlier_warps{detail::shuffle(in_block, warp - 1), mine.exists && warp > 0};
  const partial<T> earlier_lanes{detail::shuffle(in_warp, lane - 1), mine.exists && lane > 0};
  return {combine.join(earlier_warps, earlier_lanes), detail::shuffle(in_block, warps_with_values - 1)};
}

// Likewise where every thread has a value. `memory` has one for each warp, and is in use until the next
// barrier.
template <class T, class Op>
LANEFOLD_DEVICE block_prefix<T> scan_all_threads(const T& mine, const Op& op, uint8* memory) {
  return block_scan(partial<T>{mine, true}, block_warps(), staged_items<T>(memory), accumulating<T, Op>{op});
}

// How many of this block's warps have items.
LANEFOLD_DEVICE int warps_with_items(const tiling& tiles) {
  return is_last_tile(tiles) ? tiles.last_tile_warps : block_warps();
}

}  // namespace lanefold::detail
