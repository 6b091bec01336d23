// Sorts a tile stably. A GPU uses CUB's collective. The simulator cannot run that, so there one thread sorts
// by insertion.
#pragma once

#include <lanefold/core/search.hpp>
#include <lanefold/simt/packets.hpp>
#include <lanefold/simt/threads.hpp>

#if defined(__CUDACC__)
#include <cub/block/block_merge_sort.cuh>
#endif

namespace lanefold::detail {

// CUB needs items with a default constructor, and with no more alignment than shared memory has.
template <int Words>
struct alignas(access_width(4 * Words)) sort_words {
  uint32 words[Words];
};

// Gives the block's key that sorts last. Every thread must call it.
template <int Threads, class Key, int ItemsPerThread, class Less>
LANEFOLD_DEVICE Key last_in_block(const Key (&keys)[ItemsPerThread], const Less& is_less, uint8* memory) {
  auto* const all = reinterpret_cast<Key*>(memory);
  LANEFOLD_UNROLL
  for (int item = 0; item < ItemsPerThread; ++item) all[thread_index() * ItemsPerThread + item] = keys[item];
  sync_block();
  LANEFOLD_KEEP_ROLLED
  for (int left = Threads * ItemsPerThread; left > 1;) {
    const int kept = (left + 1) / 2;
    LANEFOLD_KEEP_ROLLED
    for (int at = thread_index(); kept + at < left; at += Threads) {
      if (is_less(all[at], all[kept + at])) all[at] = all[kept + at];
    }
    sync_block();
    left = kept;
  }
  const Key last = all[0];
  sync_block();
  return last;
}

// Each thread has ItemsPerThread consecutive keys and values, of which the tile's first `count` are real. The
// others repeat real ones. With no values, Value is `bool`. Every thread must call it, and `memory` is in use
// until the next barrier.
template <int Threads, int MemoryBytes, class Key, class Value, int ItemsPerThread, class Less>
LANEFOLD_DEVICE void sort_in_block(Key (&keys)[ItemsPerThread],
                                   [[maybe_unused]] Value (&values)[ItemsPerThread], int count,
                                   const Less& is_less, uint8* memory) {
#if defined(__CUDACC__)
  constexpr bool keys_only = is_same<Value, bool>;
  using sorter = CUB_NS_QUALIFIER::BlockMergeSort<Key, Threads, ItemsPerThread,
                                                  conditional<keys_only, CUB_NS_QUALIFIER::NullType, Value>>;
  // In a short tile, idle threads read up to one thread's keys past CUB's storage.
  static_assert(sizeof(typename sorter::TempStorage) + ItemsPerThread * sizeof(Key) <= MemoryBytes);
  // CUB pads a short tile with this key, which no real one may come after. A whole tile has no padding.
  const Key padding =
      count < Threads * ItemsPerThread ? last_in_block<Threads>(keys, is_less, memory) : keys[0];
  sorter block(*reinterpret_cast<typename sorter::TempStorage*>(memory));
  if constexpr (keys_only) {
    block.StableSort(keys, is_less, count, padding);
  } else {
    block.StableSort(keys, values, is_less, count, padding);
  }
#else
  static_assert(Threads * ItemsPerThread * larger(sizeof(Key), sizeof(Value)) <= MemoryBytes);
  const int first = thread_index() * ItemsPerThread;
  const int mine = clamped(count - first, 0, ItemsPerThread);
  uint16 places[Threads * ItemsPerThread];
  const auto insert_all = [&]<class T>(T(&items)[ItemsPerThread], const auto& place_of) {
    auto* const all = reinterpret_cast<T*>(memory);
    sync_block();
    for (int item = 0; item < mine; ++item) all[first + item] = items[item];
    sync_block();
    for (int next = 0; thread_index() == 0 && next < count; ++next) {
      const T moving = all[next];
      const int place = place_of(all, next);
      __builtin_memmove(all + place + 1, all + place, static_cast<uint64>(next - place) * sizeof(T));
      all[place] = moving;
    }
    sync_block();
    for (int item = 0; item < mine; ++item) items[item] = all[first + item];
  };
  insert_all(keys, [&](const Key* all, int next) {
    const auto stays_before = [&](int earlier) { return !is_less(all[next], all[earlier]); };
    return places[next] = static_cast<uint16>(partition_point(0, next, stays_before));
  });
  insert_all(values, [&](const Value* /*all*/, int next) { return places[next]; });
#endif
}

}  // namespace lanefold::detail
