// Stable sorts and merges across a warp or a block, for users' kernels and teams. docs/collectives.md states
// the semantics.
//
// Each thread has Items consecutive keys, and only the first `count` of all take part. In a merge, the first
// `left_count` of those are one sorted run, and the rest another.
#pragma once

#include <lanefold/collectives/block_shape.hpp>
#include <lanefold/collectives/team_sort.hpp>

namespace lanefold {

// The shared memory in which so many threads sort or merge. Each warp that does so by itself needs its own.
template <class Key, int Threads, int Items, class Value = Key>
struct alignas(detail::widest_access) sort_memory {
  static_assert(Threads > 0 && Threads % detail::warp_lanes == 0 && Threads <= detail::most_threads_in_block,
                "lanefold: a sort's threads must be whole warps, and at most 1024");

  detail::uint8 bytes[Threads * Items * detail::larger(sizeof(Key), sizeof(Value))];
};

template <class Key, int Items, class Value = Key>
using warp_sort_memory = sort_memory<Key, detail::warp_lanes, Items, Value>;

// ---- Across a warp. Every lane must call these.

template <class Key, int Items, class Value, class Less = less>
LANEFOLD_DEVICE void warp_sort(warp_sort_memory<Key, Items, Value>& memory, Key (&keys)[Items],
                               const Less& order = {}, detail::int64 count = detail::warp_lanes * Items) {
  if (!detail::check_whole_warps<Key>()) return;
  detail::team_sort<detail::warp_lanes, Items, Less>(memory.bytes, count, order).sort(keys);
}

template <class Key, int Items, class Value, class Less = less>
LANEFOLD_DEVICE void warp_sort_by_key(warp_sort_memory<Key, Items, Value>& memory, Key (&keys)[Items],
                                      Value (&values)[Items], const Less& order = {},
                                      detail::int64 count = detail::warp_lanes * Items) {
  if (!detail::check_whole_warps<Key>()) return;
  detail::team_sort<detail::warp_lanes, Items, Less>(memory.bytes, count, order).sort(keys, values);
}

template <class Key, int Items, class Value, class Less = less>
LANEFOLD_DEVICE void warp_merge(warp_sort_memory<Key, Items, Value>& memory, Key (&keys)[Items],
                                int left_count, const Less& order = {},
                                detail::int64 count = detail::warp_lanes * Items) {
  if (!detail::check_whole_warps<Key>()) return;
  detail::team_sort<detail::warp_lanes, Items, Less>(memory.bytes, count, order).merge(left_count, keys);
}

template <class Key, int Items, class Value, class Less = less>
LANEFOLD_DEVICE void warp_merge_by_key(warp_sort_memory<Key, Items, Value>& memory, Key (&keys)[Items],
                                       Value (&values)[Items], int left_count, const Less& order = {},
                                       detail::int64 count = detail::warp_lanes * Items) {
  if (!detail::check_whole_warps<Key>()) return;
  detail::team_sort<detail::warp_lanes, Items, Less>(memory.bytes, count, order)
      .merge(left_count, keys, values);
}

// ---- Across a block. Every thread must call these.

template <class Key, int Threads, int Items, class Value, class Less = less>
LANEFOLD_DEVICE void block_sort(sort_memory<Key, Threads, Items, Value>& memory, Key (&keys)[Items],
                                const Less& order = {}, detail::int64 count = Threads * Items) {
  if (!detail::check_block_threads<Key>(Threads)) return;
  detail::team_sort<Threads, Items, Less>(memory.bytes, count, order).sort(keys);
}

template <class Key, int Threads, int Items, class Value, class Less = less>
LANEFOLD_DEVICE void block_sort_by_key(sort_memory<Key, Threads, Items, Value>& memory, Key (&keys)[Items],
                                       Value (&values)[Items], const Less& order = {},
                                       detail::int64 count = Threads * Items) {
  if (!detail::check_block_threads<Key>(Threads)) return;
  detail::team_sort<Threads, Items, Less>(memory.bytes, count, order).sort(keys, values);
}

template <class Key, int Threads, int Items, class Value, class Less = less>
LANEFOLD_DEVICE void block_merge(sort_memory<Key, Threads, Items, Value>& memory, Key (&keys)[Items],
                                 int left_count, const Less& order = {},
                                 detail::int64 count = Threads * Items) {
  if (!detail::check_block_threads<Key>(Threads)) return;
  detail::team_sort<Threads, Items, Less>(memory.bytes, count, order).merge(left_count, keys);
}

template <class Key, int Threads, int Items, class Value, class Less = less>
LANEFOLD_DEVICE void block_merge_by_key(sort_memory<Key, Threads, Items, Value>& memory, Key (&keys)[Items],
                                        Value (&values)[Items], int left_count, const Less& order = {},
                                        detail::int64 count = Threads * Items) {
  if (!detail::check_block_threads<Key>(Threads)) return;
  detail::team_sort<Threads, Items, Less>(memory.bytes, count, order).merge(left_count, keys, values);
}

}  // namespace lanefold
