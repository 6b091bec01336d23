// The oracle of the sorts, their keys, and the counts at which they change what they do.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <lanefold/sort.hpp>

#include "support/checks.hpp"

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

struct key_distribution {
  const char* name;
  float (*key_at)(std::int64_t index);
};

inline float uniform_key(std::int64_t index) {
  return static_cast<float>(scramble(run_seed() + static_cast<std::uint64_t>(index)) >> 40) / (1 << 24);
}

inline std::vector<key_distribution> key_distributions() {
  using std::int64_t;
  const auto normal = [](int64_t at) {
    return std::sqrt(-2 * std::log(1 - uniform_key(at))) * std::cos(44 * uniform_key(~at) / 7);
  };
  return {{"uniform", uniform_key},
          {"normal", normal},
          {"Zipf", [](int64_t at) { return std::floor(std::exp(12 * uniform_key(at))); }},
          {"sorted", [](int64_t at) { return static_cast<float>(at); }},
          {"reversed", [](int64_t at) { return static_cast<float>(-at); }},
          {"all equal", [](int64_t) { return 1.0F; }},
          {"few values", [](int64_t at) { return std::floor(4 * uniform_key(at)); }},
          {"one hot bucket",
           [](int64_t at) { return at % 97 == 0 ? 1e9F * uniform_key(at) : 1 + uniform_key(at) / 512; }}};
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
