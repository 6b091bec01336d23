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

// An item as CUB wants it: with a default constructor, and no more alignment than shared memory has.
template <int Words>
struct alignas(access_width(4 * Words)) sort_words {
  uint32 words[Words];
};

// Each thread has Run consecutive keys and values, of which the tile's first `count` are real. The others
// repeat real ones. With no values, Value is `bool`. Every thread must call it, and `memory` is in use until
// the next barrier.
template <int Threads, int MemoryBytes, class Key, class Value, int Run, class Less>
LANEFOLD_DEVICE void sort_in_block(Key (&keys)[Run], [[maybe_unused]] Value (&values)[Run], int count,
                                   const Less& is_less, uint8* memory) {
#if defined(__CUDACC__)
  constexpr bool keys_only = is_same<Value, bool>;
  using sorter = cub::BlockMergeSort<Key, Threads, Run, conditional<keys_only, cub::NullType, Value>>;
  // In a short tile, idle threads read up to a run past its storage.
  static_assert(sizeof(typename sorter::TempStorage) + Run * sizeof(Key) <= MemoryBytes);
  sorter block(*reinterpret_cast<typename sorter::TempStorage*>(memory));
  if constexpr (keys_only) {
    block.StableSort(keys, is_less, count, keys[0]);
  } else {
    block.StableSort(keys, values, is_less, count, keys[0]);
  }
#else
  static_assert(Threads * Run * larger(sizeof(Key), sizeof(Value)) <= MemoryBytes);
  const int first = thread_index() * Run;
  const int mine = clamped(count - first, 0, Run);
  uint16 places[Threads * Run];
  const auto insert_all = [&]<class T>(T(&items)[Run], const auto& place_of) {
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
