// The serial loops that say what is right, and a comparison that names the first item to differ.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lanefold::test {

template <class Make>
auto tabulate(std::int64_t count, Make make) {
  std::vector<decltype(make(count))> items;
  items.reserve(static_cast<std::size_t>(count));
  for (std::int64_t index = 0; index < count; ++index) items.push_back(make(index));
  return items;
}

// Init, then init folded with one item more each time: one result more than there are items. Without the last
// that is the exclusive scan, without the first the inclusive scan, and the last is the reduction.
template <class Accumulator, class Item, class Op>
std::vector<Accumulator> serial_prefixes(const std::vector<Item>& items, Op op, Accumulator init) {
  std::vector<Accumulator> prefixes{init};
  for (const Item& item : items) {
    const Accumulator before = prefixes.back();
    prefixes.push_back(static_cast<Accumulator>(op(before, static_cast<Accumulator>(item))));
  }
  return prefixes;
}

template <class T>
std::vector<T> without_first(const std::vector<T>& items) {
  return {items.begin() + 1, items.end()};
}

template <class T>
std::vector<T> without_last(const std::vector<T>& items) {
  return {items.begin(), items.end() - 1};
}

template <class T>
std::vector<T> reversed(const std::vector<T>& items) {
  return {items.rbegin(), items.rend()};
}

// The inclusive scan with no init.
template <class T, class Op>
std::vector<T> serial_scan(const std::vector<T>& items, Op op) {
  if (items.empty()) return {};
  return serial_prefixes<T>(without_first(items), op, items.front());
}

template <class T>
testing::AssertionResult same_items(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " items instead of " << expected.size();
  }
  for (std::size_t index = 0; index < actual.size(); ++index) {
    const T& found = actual[index];
    const T& wanted = expected[index];
    if (found == wanted) continue;
    return testing::AssertionFailure()
           << "item " << index << " of " << actual.size() << " is " << testing::PrintToString(found)
           << " instead of " << testing::PrintToString(wanted);
  }
  return testing::AssertionSuccess();
}

}  // namespace lanefold::test
