// A radix sort that reads and writes its items once for each digit. A block ranks its tile by the digit, puts
// it in that order in shared memory, learns where each digit's keys go, and writes them there in runs.
#pragma once

#include <lanefold/algorithms/radix_sort/counts.hpp>
#include <lanefold/algorithms/sort_kernel.hpp>
#include <lanefold/simt/block_rank.hpp>

namespace lanefold::detail {

template <class Keys, class Values>
class radix_pass {
  using Key = typename Keys::item;
  static constexpr int rows = radix_tile{Keys::item_bytes, Values::item_bytes}.rows();
  static constexpr int tile_items = rows * digit_values;
  static constexpr int staging_bytes = radix_tile{Keys::item_bytes, Values::item_bytes}.staging_bytes();
  static constexpr bool stages_values =
      radix_tile{Keys::item_bytes, Values::item_bytes}.staged_value_bytes() > 0;

 public:
  LANEFOLD_DEVICE radix_pass(const radix_passes& passes, int pass, int64 item_count)
      : digit_of_(passes.digit(pass)),
        first_(int64{block_index()} * tile_items),
        count_(static_cast<int>(smaller<int64>(item_count - first_, tile_items))),
        source_(pass % 2 == 1 ? sort_place::spare : (pass == 0 ? sort_place::input : sort_place::home)),
        target_(pass % 2 == 0 ? sort_place::spare
                              : (pass + 1 == passes.count() ? sort_place::output : sort_place::home)) {}

  LANEFOLD_DEVICE void run(const sort_items<Keys>& keys, const sort_items<Values>& values,
                           digit_records records) const {
    packet<Key, rows> mine = load(keys);
    int ranks[rows];
    const int lower_keys = rank_in_block<staging_bytes>(
        mine.items, ranks, digit_of_, [&](int count) { records.publish_count(count); }, shared_memory());
    sync_block();

    stage(mine, ranks);
    note_gap(ranks);
    places().set(thread_index(), records.find_place(parked_items<uint64>(after_places() + 16)) - lower_keys);
    sync_block();

    if constexpr (has_values<Values> && !stages_values) move_large_values(values, mine, ranks);
    const parked_items<Key> staged(shared_memory());
    const auto digits = make_packet<uint8, rows>(
        [&](int row) { return static_cast<uint8>(digit_of_(staged.get(staged_offset(row)))); });
    write_staged(keys, digits);

    if constexpr (stages_values) {
      const auto my_values = load(values);
      sync_block();
      stage(my_values, ranks);
      sync_block();
      write_staged(values, digits);
    }
  }

 private:
  [[nodiscard]] static LANEFOLD_DEVICE int staged_offset(int row) {
    return row * digit_values + thread_index();
  }

  // For each digit, where its keys go less where they are staged.
  [[nodiscard]] static LANEFOLD_DEVICE parked_items<int64> places() {
    return parked_items<int64>(shared_memory() + staging_bytes);
  }
  [[nodiscard]] static LANEFOLD_DEVICE uint8* after_places() {
    return shared_memory() + staging_bytes + digit_values * sizeof(int64);
  }
  [[nodiscard]] static LANEFOLD_DEVICE parked_items<int> gap() { return parked_items<int>(after_places()); }

  // A short tile is filled up with copies of its last item.
  template <class Operands>
  [[nodiscard]] LANEFOLD_DEVICE packet<typename Operands::item, rows> load(
      const sort_items<Operands>& items) const {
    return items.template gather<rows>(
        source_, [&](int row) { return first_ + smaller(ranked_offset<rows>(row), count_ - 1); });
  }

  // Those copies are ranked together, right after that item, and leave a gap among the staged ones.
  LANEFOLD_DEVICE void note_gap(const int (&ranks)[rows]) const {
    if (count_ == tile_items) return;
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      if (ranked_offset<rows>(row) == count_) gap().set(0, ranks[row]);
    }
  }

  template <class T>
  static LANEFOLD_DEVICE void stage(const packet<T, rows>& items, const int (&ranks)[rows]) {
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) parked_items<T>(shared_memory()).set(ranks[row], items[row]);
  }

  template <class Operands>
  LANEFOLD_DEVICE void write_staged(const sort_items<Operands>& items,
                                    const packet<uint8, rows>& digits) const {
    const parked_items<typename Operands::item> staged(shared_memory());
    const auto gap_items = static_cast<uint32>(tile_items - count_);
    const int gap_first = gap_items > 0 ? gap().get(0) : 0;
    const auto index_of = [&](int row) {
      const bool is_in_gap = static_cast<uint32>(staged_offset(row) - gap_first) < gap_items;
      return is_in_gap ? -1 : places().get(digits[row]) + staged_offset(row);
    };
    items.template scatter<rows>(target_, index_of, [&](int row) { return staged.get(staged_offset(row)); });
  }

  LANEFOLD_DEVICE void move_large_values(const sort_items<Values>& values, const packet<Key, rows>& keys,
                                         const int (&ranks)[rows]) const {
    const auto targets = make_packet<int64, rows>(
        [&](int row) { return places().get(static_cast<int>(digit_of_(keys[row]))) + ranks[row]; });
    LANEFOLD_KEEP_ROLLED
    for (int row = 0; row < rows && ranked_offset<rows>(row) < count_; ++row) {
      const auto value =
          values.template gather<1>(source_, [&](int) { return first_ + ranked_offset<rows>(row); });
      values.template scatter<1>(target_, [&](int) { return targets[row]; }, [&](int) { return value[0]; });
    }
  }

  radix_digit digit_of_;
  int64 first_;
  int count_;
  sort_place source_;
  sort_place target_;
};

template <class Keys, class Values>
LANEFOLD_DEVICE void run_kernel(const radix_sort_job<Keys, Values>& job, const tiling& tiles) {
  constexpr int tile_items = radix_tile{Keys::item_bytes, Values::item_bytes}.items();
  const radix_words layout{divide_up<int64>(tiles.item_count, tile_items), job.passes};
  wait_for_earlier_kernels();
  if (tiles.step == count_digits_step) return count_digits(job.keys.in, job.passes, tiles);
  if (tiles.step == clear_counts_step) {
    for (int64 word = launch_thread_index(); word < layout.size(); word += launch_threads(tiles))
      tiles.records[word] = 0;
    return;
  }

  auto* free_scratch = reinterpret_cast<uint8*>(tiles.records + layout.size());
  const sort_items<Keys> keys(job.keys, tiles.item_count, free_scratch);
  const sort_items<Values> values(job.values, tiles.item_count, free_scratch);
  const int pass = tiles.step - first_pass_step;
  radix_pass<Keys, Values>(job.passes, pass, tiles.item_count)
      .run(keys, values, {tiles.records, layout, pass});
}

}  // namespace lanefold::detail
