// A serial fold or scan by one thread, straight from global memory.
#pragma once

#include <lanefold/algorithms/fold/init.hpp>
#include <lanefold/algorithms/framework/scratch_items.hpp>
#include <lanefold/collectives/fold.hpp>

namespace lanefold::detail {

// An input and an output with the `get` and `set` of scratch_items, in terms of the carried accumulator.
template <class T, class In, class Out>
struct operand_items {
  const In& in;
  const Out& out;

  [[nodiscard]] LANEFOLD_DEVICE carrier<T> get(int64 index) const {
    return detail::bit_cast<carrier<T>>(detail::convert<T>(access::load_item(in, index)));
  }

  LANEFOLD_DEVICE void set(int64 index, const carrier<T>& item) const {
    access::store_item(out, index, detail::bit_cast<T>(item));
  }
};

struct walk_path {
  int64 first;
  int count;
  int64 stride = 1;
};

// Carries `sum` along a path, with up to MostRows loads in flight. A scan writes its results on the way.
template <fold_kind Kind, int MostRows = 8, class Items, class T, class Combine>
LANEFOLD_DEVICE partial<T> walk(const Items& items, walk_path path, partial<T> sum, const Combine& combine) {
  constexpr int rows = clamped<int>(max_packet_bytes / sizeof(T), 1, MostRows);
  LANEFOLD_KEEP_ROLLED
  for (; path.count >= rows; path.count -= rows, path.first += rows * path.stride) {
    const auto values =
        make_packet<T, rows>([&](int row) { return items.get(path.first + row * path.stride); });
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      const partial<T> next = combine.append(sum, values[row]);
      if constexpr (Kind != fold_kind::reduce) {
        items.set(path.first + row * path.stride, Kind == fold_kind::exclusive_scan ? sum.value : next.value);
      }
      sum = next;
    }
  }
  if constexpr (rows > 1) return walk<Kind, divide_up(rows, 4)>(items, path, sum, combine);
  return sum;
}

}  // namespace lanefold::detail
