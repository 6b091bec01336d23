// Random trees of iterators over unsigned integers. A tree's shape is a type, and follows from a compile-time
// seed. Its offsets, strides, permutations and functor states are drawn at run time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <lanefold/iterators.hpp>

#include "support/buffer.hpp"
#include "support/foreign_iterator.hpp"
#include "support/items.hpp"

namespace lanefold::test {

enum class node { reverse, strided, permutation, transform, zip, foreign };
inline constexpr std::uint64_t node_kinds = 6;

// Consecutive seeds go through all kinds of root.
constexpr node root_of(std::uint64_t shape) { return static_cast<node>(shape % node_kinds); }
constexpr std::uint64_t child_of(std::uint64_t shape, int child) { return scramble(2 * shape + child); }

using numbers = std::vector<std::uint64_t>;

template <class T>
struct flip_bits {
  T mask;
  LANEFOLD_HOST_DEVICE T operator()(T value) const { return static_cast<T>(value ^ mask); }
};

template <class T>
struct merge_parts {
  LANEFOLD_HOST_DEVICE T operator()(tuple<T, std::uint8_t> parts) const {
    return static_cast<T>(get<0>(parts) ^ get<1>(parts));
  }
};

template <class T>
struct split_into_parts {
  LANEFOLD_HOST_DEVICE tuple<T, std::uint8_t> operator()(T value) const {
    const auto part = static_cast<std::uint8_t>(value * 7 + 1);
    return {static_cast<T>(value ^ part), part};
  }
};

// An output, and a way to learn what was written to it.
template <class Iterator>
struct tree_output {
  Iterator iterator;
  std::function<numbers()> read;
};

template <class Iterator, class Read>
tree_output(Iterator, Read) -> tree_output<Iterator>;

// Owns the memory under the trees that it grows.
class tree_grower {
 public:
  explicit tree_grower(std::uint64_t seed) : state_(scramble(seed)) {}

  std::uint64_t draw() { return state_ = scramble(state_); }
  std::int64_t draw_below(std::int64_t bound) { return static_cast<std::int64_t>(draw() >> 1) % bound; }

  // An iterator that reads `wanted`, cut to the width of T.
  template <class T, std::uint64_t Shape, int Depth>
  auto input(const numbers& wanted) {
    constexpr node root = root_of(Shape);
    const std::int64_t count = std::ssize(wanted);
    if constexpr (Depth == 0 && Shape % 4 == 0) {
      return cache_modified<load_hint::streaming>(leaf<T>(wanted)->data());
    } else if constexpr (Depth == 0) {
      return leaf<T>(wanted)->data();
    } else {
      const auto child = [this](const numbers& values) {
        return input<T, child_of(Shape, 0), Depth - 1>(values);
      };
      if constexpr (root == node::reverse) {
        return reverse_iterator(child(reversed(wanted)) + count);
      } else if constexpr (root == node::strided) {
        const std::int64_t stride = draw_stride();
        const numbers places = strided_places(count, stride);
        return strided_iterator(child(scattered(wanted, places)) + static_cast<std::int64_t>(places[0]),
                                stride);
      } else if constexpr (root == node::permutation) {
        const numbers places = shuffled_places(count);
        const auto values = child(scattered(wanted, places));
        return permutation_iterator(values, input<std::uint32_t, child_of(Shape, 1), Depth / 2>(places));
      } else if constexpr (root == node::transform) {
        const auto mask = static_cast<T>(draw());
        return transform_iterator(child(mixed(wanted, numbers(count, mask))), flip_bits<T>{mask});
      } else if constexpr (root == node::zip) {
        const numbers bytes = tabulate(count, [this](std::int64_t) { return draw() % 256; });
        const auto first = child(mixed(wanted, bytes));
        const auto second = input<std::uint8_t, child_of(Shape, 1), Depth / 2>(bytes);
        return transform_iterator(zip_iterator(first, second), merge_parts<T>{});
      } else {
        return foreign_iterator{child(wanted)};
      }
    }
  }

  template <class T, std::uint64_t Shape, int Depth>
  auto output(std::int64_t count) {
    constexpr node root = root_of(Shape);
    if constexpr (Depth == 0) {
      const auto memory = leaf<T>(numbers(count));
      return tree_output{memory->data(), [memory] { return widened(memory->read()); }};
    } else {
      const std::int64_t stride = root == node::strided ? draw_stride() : 1;
      const auto child = output<T, child_of(Shape, 0), Depth - 1>(count * std::abs(stride));
      const std::function<numbers()> read = child.read;
      if constexpr (root == node::reverse) {
        return tree_output{reverse_iterator(child.iterator + count), [=] { return reversed(read()); }};
      } else if constexpr (root == node::strided) {
        const numbers places = strided_places(count, stride);
        return tree_output{strided_iterator(child.iterator + static_cast<std::int64_t>(places[0]), stride),
                           [=] { return gathered(read(), places); }};
      } else if constexpr (root == node::permutation) {
        const numbers places = shuffled_places(count);
        const auto indices = input<std::uint32_t, child_of(Shape, 1), Depth / 2>(places);
        return tree_output{permutation_iterator(child.iterator, indices),
                           [=] { return gathered(read(), places); }};
      } else if constexpr (root == node::transform) {
        const auto mask = static_cast<T>(draw());
        return tree_output{transform_output_iterator(child.iterator, flip_bits<T>{mask}),
                           [=] { return mixed(read(), numbers(count, mask)); }};
      } else if constexpr (root == node::zip) {
        const auto bytes = output<std::uint8_t, child_of(Shape, 1), Depth / 2>(count);
        const zip_iterator parts(child.iterator, bytes.iterator);
        return tree_output{transform_output_iterator(parts, split_into_parts<T>{}),
                           [read, read_bytes = bytes.read] { return mixed(read(), read_bytes()); }};
      } else {
        return tree_output{foreign_iterator{child.iterator}, read};
      }
    }
  }

 private:
  template <class T>
  std::shared_ptr<buffer<T>> leaf(const numbers& values) {
    const auto offset = static_cast<int>(draw_below(2) * draw_below(16));
    auto memory = std::make_shared<buffer<T>>(std::vector<T>(values.begin(), values.end()), offset);
    leaves_.push_back(memory);
    return memory;
  }

  std::int64_t draw_stride() { return (draw_below(2) + 1) * (draw_below(2) == 0 ? 1 : -1); }

  numbers shuffled_places(std::int64_t count) {
    numbers places = strided_places(count, 1);
    for (std::int64_t last = count - 1; last > 0; --last)
      std::swap(places[last], places[draw_below(last + 1)]);
    return places;
  }

  static numbers strided_places(std::int64_t count, std::int64_t stride) {
    const std::int64_t first = stride < 0 ? (1 - count) * stride : 0;
    return tabulate(count, [=](std::int64_t index) -> std::uint64_t { return first + index * stride; });
  }

  static numbers scattered(const numbers& values, const numbers& places) {
    numbers spread(*std::max_element(places.begin(), places.end()) + 1);
    for (std::size_t index = 0; index < values.size(); ++index) spread[places[index]] = values[index];
    return spread;
  }

  static numbers gathered(const numbers& values, const numbers& places) {
    return tabulate(std::ssize(places), [&](std::int64_t index) { return values[places[index]]; });
  }

  static numbers mixed(const numbers& values, const numbers& masks) {
    return tabulate(std::ssize(values), [&](std::int64_t index) { return values[index] ^ masks[index]; });
  }

  template <class T>
  static numbers widened(const std::vector<T>& values) {
    return {values.begin(), values.end()};
  }

  std::uint64_t state_;
  std::vector<std::shared_ptr<void>> leaves_;
};

}  // namespace lanefold::test
