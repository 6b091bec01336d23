// Serial loops for the algorithms that keep some of their items.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

namespace lanefold::test {

// Where each run of equal keys begins, and then where the last one ends.
template <class Key>
std::vector<std::int32_t> run_borders(const std::vector<Key>& keys) {
  std::vector<std::int32_t> borders;
  for (std::int32_t index = 0; index < std::ssize(keys); ++index) {
    if (index == 0 || keys[index] != keys[index - 1]) borders.push_back(index);
  }
  borders.push_back(static_cast<std::int32_t>(keys.size()));
  return borders;
}

template <class Item, class Predicate>
std::vector<Item> those_where(const std::vector<Item>& items, Predicate holds) {
  std::vector<Item> kept;
  std::copy_if(items.begin(), items.end(), std::back_inserter(kept), holds);
  return kept;
}

template <class Item>
std::vector<Item> first_of(const std::vector<Item>& items, std::int64_t count) {
  return {items.begin(), items.begin() + count};
}

}  // namespace lanefold::test
