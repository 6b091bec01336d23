// How a sort's kernel reaches its items, wherever they are in this launch.
#pragma once

#include <lanefold/algorithms/sort/sort_job.hpp>
#include <lanefold/collectives/warp_tile.hpp>

namespace lanefold::detail {

template <class Operands>
class sort_items {
  using T = typename Operands::item;
  static constexpr bool reads_pointer = is_same<decltype(Operands::in), const T*>;
  static constexpr bool writes_pointer = is_same<decltype(Operands::out), T*>;

 public:
  // Takes its buffers from `free_scratch`, and moves that past them.
  LANEFOLD_DEVICE sort_items(const Operands& operands, int64 count, uint8*& free_scratch)
      : operands_(operands), count_(count) {
    for (T*& buffer : buffers_) {
      free_scratch += -address_of(free_scratch) % buffer_alignment;
      buffer = reinterpret_cast<T*>(free_scratch);
      free_scratch += count * Operands::item_bytes;
    }
  }

  [[nodiscard]] LANEFOLD_DEVICE int64 count() const { return count_; }

  // `read` and `write` call `use` with an iterator. Pointers share one call, so the branch costs no code.

  template <class Function>
  LANEFOLD_DEVICE auto read(sort_place place, const Function& use) const {
    if constexpr (!reads_pointer) {
      if (place == sort_place::input) return use(operands_.in);
    }
    if constexpr (Operands::out_holds_items && !writes_pointer) {
      if (is_output(place)) return use(operands_.out);
    }
    const T* items = pointer_to(place);
    if constexpr (reads_pointer) items = place == sort_place::input ? operands_.in : items;
    return use(items);
  }

  template <class Function>
  LANEFOLD_DEVICE void write(sort_place place, const Function& use) const {
    if constexpr (!writes_pointer) {
      if (is_output(place)) return use(operands_.out);
    }
    use(pointer_to(place));
  }

  // Item `row` is the one at index_of(row). All loads are in flight at once.
  template <int Rows, class Index>
  [[nodiscard]] LANEFOLD_DEVICE packet<T, Rows> gather(sort_place place, const Index& index_of) const {
    return read(place, [&](const auto& from) { return load_rows<Rows>(from, index_of); });
  }

  // Likewise at offset_of(row) in a tile. A short tile is filled up with copies of its last item.
  template <int Rows, class Offset>
  [[nodiscard]] LANEFOLD_DEVICE packet<T, Rows> load_tile(sort_place place, int64 first, int count,
                                                          const Offset& offset_of) const {
    return read(place, [&]<class Iterator>(const Iterator& from) {
      if constexpr (is_pointer<Iterator>) {
        // In a whole tile the rows' addresses differ by constants, and cost nothing.
        const T* const mine = from + first + offset_of(0);
        if (count == Rows * max_block_threads)
          return load_rows<Rows>(mine, [&](int row) { return offset_of(row) - offset_of(0); });
      }
      return load_rows<Rows>(from, [&](int row) { return first + smaller(offset_of(row), count - 1); });
    });
  }

  // Every lane must call it.
  LANEFOLD_DEVICE void prefetch(sort_place place, int64 first, int count) const {
    read(place, [&](const auto& from) { detail::prefetch(from, first, count); });
  }

  // Writes item_of(row) at index_of(row), for each row that is real.
  template <int Rows, class Test, class Index, class Item>
  LANEFOLD_DEVICE void scatter(sort_place place, const Test& is_real, const Index& index_of,
                               const Item& item_of) const {
    write(place, [&](const auto& to) {
      LANEFOLD_UNROLL
      for (int row = 0; row < Rows; ++row) {
        if (is_real(row)) access::store_item(to, index_of(row), item_of(row));
      }
    });
  }

  LANEFOLD_DEVICE void move(sort_place from, int64 source, sort_place to, int64 target) const {
    const packet<T, 1> item = gather<1>(from, [&](int) { return source; });
    write(to, [&](const auto& items) { access::store_item(items, target, item[0]); });
  }

 private:
  template <int Rows, class Iterator, class Index>
  static LANEFOLD_DEVICE packet<T, Rows> load_rows(const Iterator& from, const Index& index_of) {
    return make_packet<T, Rows>([&](int row) { return detail::convert<T>(access::load_item(from, index_of(row))); });
  }

  static LANEFOLD_DEVICE bool is_output(sort_place place) {
    return place == sort_place::output || (place == sort_place::primary && Operands::out_holds_items);
  }

  [[nodiscard]] LANEFOLD_DEVICE T* pointer_to(sort_place place) const {
    if constexpr (writes_pointer) {
      if (is_output(place)) return operands_.out;
    }
    return place == sort_place::alternate ? buffers_[0] : buffers_[Operands::scratch_buffers - 1];
  }

  const Operands& operands_;
  int64 count_;
  T* buffers_[Operands::scratch_buffers];
};

template <>
class sort_items<no_values> {
 public:
  LANEFOLD_DEVICE sort_items(no_values, int64, uint8*&) {}
};

}  // namespace lanefold::detail
