// A Onesweep radix sort, which reads and writes its items once for each digit. A block ranks its tile by the
// digit, stages it in that order, learns where each digit's keys go, and scatters them in coalesced runs.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/counts.hpp>
#include <lanefold/algorithms/sort/sort_kernel.hpp>
#include <lanefold/collectives/block_rank.hpp>

namespace lanefold::detail {

template <class Keys, class Values>
class radix_pass {
  using Key = typename Keys::item;
  static constexpr radix_tile shape{Keys::item_bytes, Values::item_bytes};
  static constexpr int rows = shape.rows();
  static constexpr int tile_items = shape.items();
  static constexpr int staging_bytes = shape.staging_bytes();
  static constexpr int records_in_flight = shape.records_in_flight();
  static constexpr bool is_light = shape.is_light();
  static constexpr bool stages_values = shape.staged_value_bytes() > 0;

 public:
  LANEFOLD_DEVICE radix_pass(const radix_passes& passes, int pass, const tiling& tiles)
      : tiles_(tiles),
        digit_of_(passes.digit(pass)),
        first_(int64{block_index()} * tile_items),
        count_(static_cast<int>(smaller<int64>(tiles.item_count - first_, tile_items))),
        source_(pass % 2 == 1 ? sort_place::alternate
                              : (pass == 0 ? sort_place::input : sort_place::primary)),
        target_(pass % 2 == 0 ? sort_place::alternate
                              : (pass + 1 == passes.count() ? sort_place::output : sort_place::primary)) {}

  LANEFOLD_DEVICE void run(const sort_items<Keys>& keys, const sort_items<Values>& values,
                           digit_records records) const {
    packet<Key, rows> mine = load(keys);
    [[maybe_unused]] const auto my_values = load_if_staged(values);
    if (is_light && warp_index() == 0) prefetch_later_keys(keys);
    int ranks[rows];
    const int lower_keys = rank_in_block<staging_bytes>(
        mine.items, ranks, digit_of_, [&](int count) { records.publish_count(count); }, shared_memory());
    sync_block();

    stage(mine, ranks, staged_keys());
    if constexpr (stages_values) stage(my_values, ranks, staged_values());
    note_gap(ranks);
    const int64 place = records.find_place<records_in_flight>(staged_items<uint64>(after_places() + 16));
    places().set(thread_index(), place - lower_keys);
    sync_block();

    if constexpr (has_values<Values> && !stages_values) move_large_values(values, mine, ranks);
    write_staged(keys, values);
  }

 private:
  [[nodiscard]] static LANEFOLD_DEVICE auto staged_keys() { return staged_items<Key>(shared_memory()); }
  [[nodiscard]] static LANEFOLD_DEVICE auto staged_values() {
    return staged_items<typename Values::item>(shared_memory() + tile_items * Keys::item_bytes);
  }

  // Each digit has an offset here, from where its keys are staged to where they go.
  [[nodiscard]] static LANEFOLD_DEVICE staged_items<int64> places() {
    return staged_items<int64>(shared_memory() + staging_bytes);
  }
  [[nodiscard]] static LANEFOLD_DEVICE uint8* after_places() {
    return shared_memory() + staging_bytes + digit_values * sizeof(int64);
  }
  [[nodiscard]] static LANEFOLD_DEVICE staged_items<int> gap() { return staged_items<int>(after_places()); }

  LANEFOLD_DEVICE void prefetch_later_keys(const sort_items<Keys>& keys) const {
    const int64 later = first_ + int64{tiles_.prefetch_tiles} * tile_items;
    if (later > first_ && later + tile_items <= tiles_.item_count) keys.prefetch(source_, later, tile_items);
  }

  // A short tile is filled up with copies of its last item.
  template <class Operands>
  [[nodiscard]] LANEFOLD_DEVICE packet<typename Operands::item, rows> load(
      const sort_items<Operands>& items) const {
    return items.template gather<rows>(
        source_, [&](int row) { return first_ + smaller(ranked_offset<rows>(row), count_ - 1); });
  }

  [[nodiscard]] LANEFOLD_DEVICE auto load_if_staged([[maybe_unused]] const sort_items<Values>& values) const {
    if constexpr (stages_values) {
      return load(values);
    } else {
      return no_values{};
    }
  }

  // The copies in a short tile are ranked together, right after its last item, and leave a gap among the
  // staged ones.
  LANEFOLD_DEVICE void note_gap(const int (&ranks)[rows]) const {
    if (count_ == tile_items) return;
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      if (ranked_offset<rows>(row) == count_) gap().set(0, ranks[row]);
    }
  }

  template <class T>
  static LANEFOLD_DEVICE void stage(const packet<T, rows>& items, const int (&ranks)[rows],
                                    const staged_items<T>& staged) {
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) staged.set(ranks[row], items[row]);
  }

  LANEFOLD_DEVICE void write_staged(const sort_items<Keys>& keys, const sort_items<Values>& values) const {
    constexpr int batch = is_light ? 4 : 1;
    static_assert(rows % batch == 0);
    const auto gap_items = static_cast<uint32>(tile_items - count_);
    const int gap_first = gap_items > 0 ? gap().get(0) : 0;
    LANEFOLD_KEEP_ROLLED
    for (int first = thread_index(); first < tile_items; first += batch * digit_values) {
      const auto offset_of = [&](int row) { return first + row * digit_values; };
      const auto staged = make_packet<Key, batch>([&](int row) { return staged_keys().get(offset_of(row)); });
      const auto indices = make_packet<int64, batch>([&](int row) {
        const bool is_in_gap = static_cast<uint32>(offset_of(row) - gap_first) < gap_items;
        const int64 index = places().get(static_cast<int>(digit_of_(staged[row]))) + offset_of(row);
        return is_in_gap ? -1 : index;
      });
      const auto index_of = [&](int row) { return indices[row]; };
      keys.template scatter<batch>(target_, index_of, [&](int row) { return staged[row]; });
      if constexpr (stages_values) {
        values.template scatter<batch>(target_, index_of,
                                       [&](int row) { return staged_values().get(offset_of(row)); });
      }
    }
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

  const tiling& tiles_;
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
  radix_pass<Keys, Values>(job.passes, pass, tiles).run(keys, values, {tiles.records, layout, pass});
}

// This runs if a future count turns out to be zero.
template <class Keys, class Values>
LANEFOLD_DEVICE void run_empty_kernel(const radix_sort_job<Keys, Values>&) {}

}  // namespace lanefold::detail
