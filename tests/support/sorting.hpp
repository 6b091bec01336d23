// The oracle of the sorts, and the counts at which they change what they do.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <lanefold/sort.hpp>

#include "support/backend.hpp"

namespace lanefold::test {

// The indices of the keys, in the order of a stable sort.
template <class Key, class Less>
std::vector<int> stable_order(const std::vector<Key>& keys, Less is_less) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, is_less,
                           [&](int index) -> Key { return keys[static_cast<std::size_t>(index)]; });
  return order;
}

template <class T>
std::vector<T> picked(const std::vector<T>& items, const std::vector<int>& indices) {
  std::vector<T> result;
  result.reserve(indices.size());
  for (const int index : indices) result.push_back(items[static_cast<std::size_t>(index)]);
  return result;
}

inline std::int64_t radix_tile_items(int key_bytes, int value_bytes) {
  if (!detail::runs_kernels<tested_backend>) return detail::host_block_items(key_bytes + value_bytes);
  return detail::radix_tile{key_bytes, value_bytes}.items();
}

inline std::int64_t merge_tile_items(int key_bytes, int value_bytes, bool is_segmented) {
  if (!detail::runs_kernels<tested_backend>) return detail::host_block_items(key_bytes + value_bytes);
  return detail::merge_tile{key_bytes, value_bytes, is_segmented}.items();
}

// With no round of merges, and with an odd and an even number of them.
inline std::vector<std::int64_t> sort_counts(std::int64_t tile) {
  return {0, 1, 2, 33, tile - 1, tile, tile + 1, 3 * tile, 6 * tile + 7};
}

}  // namespace lanefold::test
