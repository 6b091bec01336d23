// The last launch of a radix sort, or its only one: a block reads a tile, finds its order on chip, and writes
// it to the output.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/by_digits.hpp>
#include <lanefold/algorithms/sort/radix_sort/by_guesses.hpp>
#include <lanefold/algorithms/sort/sort_kernel.hpp>

namespace lanefold::detail {

template <class Keys, class Values>
class radix_tile_sorter {
  using Key = typename Keys::item;
  static constexpr int rows = radix_tile_of<Keys, Values>.rows();
  static constexpr int item_memory_bytes =
      radix_tile_of<Keys, Values>.items() * radix_tile_of<Keys, Values>.wider_bytes();
  static constexpr bool stages_values = radix_tile_of<Keys, Values>.staged_value_bytes() > 0;
  using tile_type = staged_tile<Key, rows>;

 public:
  LANEFOLD_DEVICE radix_tile_sorter(const sort_items<Keys>& keys, const sort_items<Values>& values,
                                    const tile_task& task)
      : keys_(keys),
        values_(values),
        task_(task),
        tile_{staged_items<Key>(staging_memory()),
              reinterpret_cast<uint32*>(staging_memory() + item_memory_bytes) + tile_type::margin,
              task.count} {}

  // Every thread must call it, and shared memory is in use until the next barrier.
  template <class Segments>
  LANEFOLD_DEVICE void sort(const radix_order& order, const Segments& given) const {
    if constexpr (stages_values) values_.prefetch_tile(task_.place, task_.first, task_.count);
    const packet<Key, rows> mine = load(keys_);
    const auto segments = segments_of_tile(given, task_, keys_.count());
    stage(mine);
    bool is_ordered = false;
    if constexpr (key_word<Key>::count == 1) {
      using guesser = guess_sorter<Key, rows, has_values<Values>, decltype(segments)>;
      if (!task_.is_sorted) {
        const guesser sorter(tile_, order, segments, mine);
        is_ordered = sorter.sort(mine);
        if constexpr (guesser::may_be_bare) {
          if (is_ordered && sorter.are_keys_bare())
            return write(keys_, [&](int slot) { return sorter.key_of_bare(tile_.words[slot]); });
        }
      }
    }
    if (!is_ordered) order_by_digits(order, segments);
    write_in_order();
  }

 private:
  template <class Segments>
  LANEFOLD_DEVICE void order_by_digits(const radix_order& order, const Segments& segments) const {
    sync_block();
    LANEFOLD_KEEP_ROLLED
    for (int slot = thread_index(); slot < task_.count; slot += digit_values)
      tile_.words[slot] = static_cast<uint32>(slot);
    sync_block();
    if (!task_.is_sorted) digit_sorter<Key, rows, Segments>(tile_, order, segments).sort();
  }

  // An output may be any input, so all of those are read first.
  LANEFOLD_DEVICE void write_in_order() const {
    if constexpr (stages_values) {
      const auto my_values = load(values_);
      sync_block();
      write_staged(keys_);
      sync_block();
      stage(my_values);
      sync_block();
      write_staged(values_);
    } else {
      if constexpr (has_values<Values>) move_large_values();
      write_staged(keys_);
    }
  }

  template <class Operands>
  [[nodiscard]] LANEFOLD_DEVICE auto load(const sort_items<Operands>& items) const {
    return items.template load_tile<rows, digit_values, tile_type::group_rows>(task_.place, task_.first,
                                                                               task_.count, thread_index());
  }

  template <class T>
  LANEFOLD_DEVICE void stage(const packet<T, rows>& items) const {
    const staged_items<T> staged(staging_memory());
    tile_.for_each_row(
        [&](int row) { staged.set(static_cast<int>(tile_type::position_of(row)), items[row]); });
  }

  [[nodiscard]] LANEFOLD_DEVICE int position_at(int slot) const {
    return static_cast<int>(tile_.words[slot] & tile_position_mask);
  }

  template <class Operands, class Item>
  LANEFOLD_DEVICE void write(const sort_items<Operands>& items, const Item& item_at) const {
    for_each_batch<4>(task_.count, [&]<int Rows>(int first) {
      const auto sorted = make_packet<typename Operands::item, Rows>(
          [&](int row) { return item_at(first + row * digit_values); });
      items.store(sort_place::output, task_.first + first, sorted,
                  [](int row) { return row * digit_values; });
    });
  }

  template <class Operands>
  LANEFOLD_DEVICE void write_staged(const sort_items<Operands>& items) const {
    const staged_items<typename Operands::item> staged(staging_memory());
    write(items, [&](int slot) { return staged.get(position_at(slot)); });
  }

  // They go through the alternate buffer, which is never the output.
  LANEFOLD_DEVICE void move_large_values() const {
    LANEFOLD_KEEP_ROLLED
    for (int slot = thread_index(); slot < task_.count && task_.place != sort_place::alternate;
         slot += digit_values)
      values_.move(task_.place, task_.first + slot, sort_place::alternate, task_.first + slot);
    sync_block();
    LANEFOLD_KEEP_ROLLED
    for (int slot = thread_index(); slot < task_.count; slot += digit_values)
      values_.move(sort_place::alternate, task_.first + position_at(slot), sort_place::output,
                   task_.first + slot);
  }

  const sort_items<Keys>& keys_;
  const sort_items<Values>& values_;
  const tile_task& task_;
  tile_type tile_;
};

}  // namespace lanefold::detail
