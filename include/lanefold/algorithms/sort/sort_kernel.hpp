// How a sort's kernel reaches its items, wherever they are in this launch.
#pragma once

#include <lanefold/algorithms/sort/sort_job.hpp>
#include <lanefold/collectives/warp_tile.hpp>

namespace lanefold::detail {

template <class Operands>
class sort_items {
  using T = typename Operands::item;
  static constexpr bool reads_pointer = is_one_of<decltype(Operands::in), const T*, T*>;
  static constexpr bool writes_pointer = is_same<decltype(Operands::out), T*>;
  static constexpr int buffer_count = Operands::out_holds_items ? 1 : 2;

 public:
  static constexpr bool are_plain_memory = reads_pointer && (writes_pointer || !Operands::out_holds_items);

  // Takes its buffers from `free_scratch`, and moves that past them.
  LANEFOLD_DEVICE sort_items(const Operands& operands, int64 count, uint8*& free_scratch)
      : operands_(operands), count_(count) {
    if constexpr (Operands::overwrites_input) {
      buffers_[0] = operands.in;
    } else {
      for (T*& buffer : buffers_) {
        free_scratch += -address_of(free_scratch) % buffer_alignment;
        buffer = reinterpret_cast<T*>(free_scratch);
        free_scratch += count * Operands::item_bytes;
      }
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
    return read(place, [&](const auto& from) {
      return make_packet<T, Rows>(
          [&](int row) { return detail::convert<T>(access::load_item(from, index_of(row))); });
    });
  }

  // Likewise from a tile, where a thread's rows are Stride apart from `offset` on. Past the tile's end are
  // copies of its last item. Rows go in groups, and a group that is wholly past it is left as zeros.
  template <int Rows, int Stride, int Group = Rows>
  [[nodiscard]] LANEFOLD_DEVICE packet<T, Rows> load_tile(sort_place place, int64 first, int count,
                                                          int offset) const {
    return read(place, [&]<class Iterator>(const Iterator& from) {
      auto items = zeroed_packet<T, Rows>();
      LANEFOLD_UNROLL
      for (int group = 0; group < Rows; group += Group) {
        const auto load_group = [&](const auto& item_of) {
          LANEFOLD_UNROLL
          for (int row = group; row < group + Group; ++row)
            items[row] = detail::convert<T>(item_of(row * Stride));
        };
        if (group > 0 && group * max_block_threads >= count) continue;
        if constexpr (is_pointer<Iterator>) {
          // Away from the end the rows' addresses differ by constants, and cost nothing.
          if ((group + Group) * max_block_threads <= count) {
            load_group([&](int distance) { return access::load_item(from + first + offset, distance); });
            continue;
          }
        }
        load_group([&](int distance) {
          return access::load_item(from, first + offset + smaller(distance, count - 1 - offset));
        });
      }
      return items;
    });
  }

  // Every lane must call it.
  LANEFOLD_DEVICE void prefetch(sort_place place, int64 first, int count) const {
    read(place, [&](const auto& from) { detail::prefetch(from, first, count); });
  }

  // Every thread must call it. If the compiler cannot see that whole warps branch, it guards all later
  // ballots.
  LANEFOLD_DEVICE void prefetch_tile(sort_place place, int64 first, int count) const {
    if (warp_uniform(warp_index()) == 0) prefetch(place, first, count);
  }

  // Writes item_of(row) at index_of(row), where that is not negative.
  template <int Rows, class Index, class Item>
  LANEFOLD_DEVICE void scatter(sort_place place, const Index& index_of, const Item& item_of) const {
    write(place, [&](const auto& to) {
      LANEFOLD_UNROLL
      for (int row = 0; row < Rows; ++row) {
        if (const int64 index = index_of(row); index >= 0) access::store_item(to, index, item_of(row));
      }
    });
  }

  // Writes each item at first + index_of(its row).
  template <int Rows, class Index>
  LANEFOLD_DEVICE void store(sort_place place, int64 first, const packet<T, Rows>& items,
                             const Index& index_of) const {
    write(place, [&](const auto& to) {
      LANEFOLD_UNROLL
      for (int row = 0; row < Rows; ++row) {
        access::store_item(to, first + index_of(row), items[row]);
      }
    });
  }

  LANEFOLD_DEVICE void move(sort_place from, int64 source, sort_place to, int64 target) const {
    const packet<T, 1> item = gather<1>(from, [&](int) { return source; });
    write(to, [&](const auto& items) { access::store_item(items, target, item[0]); });
  }

 private:
  static LANEFOLD_DEVICE bool is_output(sort_place place) {
    return place == sort_place::output || (place == sort_place::primary && Operands::out_holds_items);
  }

  [[nodiscard]] LANEFOLD_DEVICE T* pointer_to(sort_place place) const {
    if constexpr (writes_pointer) {
      if (is_output(place)) return operands_.out;
    }
    return place == sort_place::alternate ? buffers_[0] : buffers_[buffer_count - 1];
  }

  const Operands& operands_;
  int64 count_;
  T* buffers_[buffer_count];
};

template <>
class sort_items<no_values> {
 public:
  LANEFOLD_DEVICE sort_items(no_values, int64, uint8*&) {}
};

}  // namespace lanefold::detail
