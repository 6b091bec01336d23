// The serial loop that scans and reductions are compared with, and data to run it on.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "support/oracle.hpp"

namespace lanefold::test {

// Whole numbers below `limit`.
template <class Item>
std::vector<Item> random_items(std::int64_t count, unsigned limit = 100) {
  std::minstd_rand random(count + limit);
  return tabulate(count, [&](std::int64_t) { return static_cast<Item>(random() % limit); });
}

template <class Item>
struct folds {
  std::vector<Item> inclusive;
  std::vector<Item> exclusive;  // Complete only where there is an init.
  std::optional<Item> total;
};

template <class Item, class Op>
folds<Item> fold_serially(const std::vector<Item>& items, Op op,
                          const std::type_identity_t<std::optional<Item>>& init = std::nullopt) {
  folds<Item> result{.inclusive = {}, .exclusive = {}, .total = init};
  for (const Item& item : items) {
    if (result.total) result.exclusive.push_back(*result.total);
    result.total = result.total ? static_cast<Item>(op(*result.total, item)) : item;
    result.inclusive.push_back(*result.total);
  }
  return result;
}

}  // namespace lanefold::test
