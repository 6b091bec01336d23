// Sums by keys that lie far apart. Each item notes its key's slot in a hash table, which stands for its
// group.
#pragma once

#include <lanefold/algorithms/group/dense/key_table.hpp>
#include <lanefold/algorithms/group/dense/keyed_sums.hpp>

namespace lanefold::detail {

// Without ranks, the slots are the groups.
struct slot_binning {
  const uint32* ranks;

  LANEFOLD_HOST_DEVICE int operator()(uint32 slot) const {
    return static_cast<int>(ranks != nullptr ? ranks[slot] : slot);
  }
};

// Every thread must call those of its functions that are steps.
template <class T, class Job>
class far_keys {
  static constexpr int rows = key_table_layout::tile_items / max_block_threads;

 public:
  LANEFOLD_DEVICE explicit far_keys(const keyed_sums<T, Job>& sums)
      : sums_(sums), layout_{sums.tiles.item_count}, table_(layout_, sums.free_scratch(), sums.facts()) {}

  [[nodiscard]] LANEFOLD_DEVICE const key_table& table() const { return table_; }

  // This also adds the most frequent keys, for whose slots all threads would else compete at once.
  LANEFOLD_DEVICE void hash_sample() const {
    const uint64 index = mixed(0, mixed(0, launch_thread_index())) % static_cast<uint64>(layout_.count);
    const uint32 new_keys = ballot(table_.find_or_add(key_at(static_cast<int64>(index))).is_new);
    if (lane_index() == 0) atomic_add(&sums_.facts().sampled_keys, static_cast<uint32>(count_bits(new_keys)));
  }

  LANEFOLD_DEVICE void hash_keys() const {
    constexpr int64 tile_items = key_table_layout::tile_items;
    if (!layout_.may_hold(sums_.facts().sampled_keys)) return table_.give_up();
    const int64 stride = tile_items * sums_.tiles.tile_count;
    LANEFOLD_KEEP_ROLLED
    for (int64 first = block_index() * tile_items; first < layout_.count; first += stride) {
      const index_range next{first + stride, smaller(first + stride + tile_items, layout_.count)};
      prefetch_by_block(sums_.job.groups.source, next);
      const item_rows mine{first + thread_index(), layout_.count};
      if (ballot(!add_rows(mine, look_up_rows(mine))) != 0) return;
    }
  }

  [[nodiscard]] LANEFOLD_DEVICE int64 groups() const {
    return are_few() ? sums_.facts().hashed_keys : layout_.slots();
  }

  [[nodiscard]] LANEFOLD_DEVICE auto numbers() const {
    const slot_binning binning{are_few() ? table_.ranks() : nullptr};
    return group_numbers<false, const uint32*, slot_binning>(item_slots(), binning, groups(), 1);
  }

  LANEFOLD_DEVICE void write_keys() const {
    for (int64 slot = launch_thread_index(); slot < layout_.slots(); slot += launch_threads(sums_.tiles)) {
      if (table_.has_key(slot)) sums_.write_key(table_.ranks()[slot], table_.keys()[slot]);
    }
    if (launch_thread_index() == 0) sums_.write_count(sums_.facts().hashed_keys);
  }

  LANEFOLD_DEVICE void write(int64 group, wide_sum<T> sum) const {
    if (are_few()) return sums_.write_sum(group, sum);
    if (table_.has_key(group)) sums_.write_sum(table_.ranks()[group], sum);
  }

 private:
  // A thread's items. Past the end, the last one repeats.
  struct item_rows {
    int64 first;
    int64 count;

    LANEFOLD_DEVICE int64 operator[](int row) const {
      return smaller(first + int64{row} * max_block_threads, count - 1);
    }
  };

  // With their ranks as the groups, few keys need no split. More would cost more to look up than that saves.
  [[nodiscard]] LANEFOLD_DEVICE bool are_few() const {
    return sums_.facts().hashed_keys <= bucket_groups / 4;
  }

  [[nodiscard]] LANEFOLD_DEVICE uint64 key_at(int64 index) const {
    return ordered_bits(access::load_item(sums_.job.groups.source, index));
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32* item_slots() const {
    return reinterpret_cast<uint32*>(sums_.free_scratch() + layout_.item_slots());
  }

  // Most keys are found at once, with all their loads in flight. Gives a bit for each row whose key is not.
  [[nodiscard]] LANEFOLD_DEVICE uint32 look_up_rows(const item_rows& mine) const {
    uint64 keys[rows];
    uint32 slots[rows];
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) keys[row] = key_at(mine[row]);
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) slots[row] = table_.slot_at_home(keys[row]);
    uint32 missed = 0;
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      item_slots()[mine[row]] = slots[row];
      missed |= slots[row] == key_table::no_slot ? 1U << row : 0;
    }
    return missed;
  }

  // `chosen` has a bit for each row to add. Gives false if it finds that the table has overflowed.
  LANEFOLD_DEVICE bool add_rows(const item_rows& mine, uint32 chosen) const {
    LANEFOLD_KEEP_ROLLED
    for (; chosen != 0; chosen &= chosen - 1) {
      const int64 index = mine[first_lane_of(chosen)];
      const uint32 slot = table_.find_or_add(key_at(index)).slot;
      if (slot == key_table::no_slot) return false;
      item_slots()[index] = slot;
    }
    return true;
  }

  keyed_sums<T, Job> sums_;
  key_table_layout layout_;
  key_table table_;
};

}  // namespace lanefold::detail
