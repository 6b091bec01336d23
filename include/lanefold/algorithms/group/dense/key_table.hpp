// A hash table of the distinct keys, which finds out their order.
//
// Which slot a key wins depends on timing, but its part does not. So the sums' shares, and whether a part has
// too many keys, depend on the data alone.
#pragma once

#include <lanefold/algorithms/framework/scratch_items.hpp>
#include <lanefold/algorithms/group/dense/job.hpp>
#include <lanefold/collectives/team_sort.hpp>
#include <lanefold/core/search.hpp>

namespace lanefold::detail {

// Its keys are ordered bits.
class key_table {
  static constexpr int list_keys = key_table_layout::list_keys;
  static_assert((2 * sizeof(uint64) + sizeof(uint32)) * list_keys <= sum_layout::table_bytes);
  static constexpr int home_slots = 2;  // The first that a key tries, which one load reads.

 public:
  // The one key with these bits overflows the table.
  static constexpr uint64 free_slot = 0xd6e8'feb8'6659'fd93;
  static constexpr uint32 no_slot = ~uint32{0};

  struct entry {
    uint32 slot = no_slot;
    bool is_new = false;
  };

  LANEFOLD_DEVICE key_table(key_table_layout layout, uint8* memory, key_facts& facts)
      : layout_(layout), memory_(memory), facts_(facts) {}

  // Every thread of the launch must call it.
  LANEFOLD_DEVICE void clear(const tiling& tiles) const {
    for (int64 slot = launch_thread_index(); slot < layout_.slots(); slot += launch_threads(tiles)) {
      keys()[slot] = free_slot;
      if (slot < layout_.parts()) *length_of(static_cast<uint32>(slot)) = 0;
    }
    if (launch_thread_index() == 0) facts_.has_overflowed = facts_.sampled_keys = facts_.hashed_keys = 0;
  }

  LANEFOLD_DEVICE void give_up() const { facts_.has_overflowed = 1; }

  // Gives `no_slot` if the key lies further on, or if this thread does not see it yet.
  [[nodiscard]] LANEFOLD_DEVICE uint32 slot_at_home(uint64 key) const {
    const uint32 home = home_of(key);
    const auto holders = scratch_items<packet<uint64, home_slots>>(keys() + home).get(0);
    uint32 slot = no_slot;
    LANEFOLD_UNROLL
    for (int at = 0; at < home_slots; ++at) slot = holders[at] == key ? home + at : slot;
    return key == free_slot ? no_slot : slot;
  }

  // It may give `no_slot` once the table has overflowed.
  LANEFOLD_DEVICE entry find_or_add(uint64 key) const {
    if (key == free_slot) return overflow();
    constexpr uint32 long_search = 16;
    const uint32 home = home_of(key);
    const uint32 part = home >> bucket_bits;
    LANEFOLD_KEEP_ROLLED
    for (uint32 tried = 0;; ++tried) {
      const uint32 slot = part << bucket_bits | (home + tried) % bucket_groups;
      uint64 holder = keys()[slot];
      if (holder == free_slot) holder = atomic_exchange_if(keys() + slot, free_slot, key);
      if (holder == key) return {slot};
      if (holder == free_slot) return enlist(key, slot);
      // Threads that add at once can fill a part to its last slot.
      if ((tried + 1) % long_search == 0 && atomic_add(length_of(part), 0U) > list_keys) return {};
    }
  }

  // Every thread must call it.
  LANEFOLD_DEVICE void sort_list(uint32 part) const {
    constexpr int items = list_keys / max_block_threads;
    const auto length = static_cast<int>(*length_of(part));
    const int first = thread_index() * items;
    uint64 mine[items];
    LANEFOLD_UNROLL
    for (int item = 0; item < items; ++item)
      mine[item] = first + item < length ? list_of(part)[first + item] : 0;
    const less order;
    team_sort<max_block_threads, items, less>(shared_memory(), length, order).sort(mine);
    LANEFOLD_UNROLL
    for (int item = 0; item < items; ++item) {
      if (first + item < length) list_of(part)[first + item] = mine[item];
    }
    if (thread_index() == 0) atomic_add(&facts_.hashed_keys, static_cast<uint32>(length));
  }

  // A key's rank is the number of lower keys in all lists. Several blocks share that count for each list, and
  // stage the others in turn. Every thread must call it.
  LANEFOLD_DEVICE void rank_list(uint32 block) const {
    constexpr uint32 sharers = key_table_layout::blocks_of_list;
    const uint32 part = block / sharers;
    const uint32 length = *length_of(part);
    auto* const own = reinterpret_cast<uint64*>(shared_memory());
    auto* const others = own + list_keys;
    auto* const lower = reinterpret_cast<uint32*>(others + list_keys);
    for (uint32 place = thread_index(); place < length; place += max_block_threads) {
      own[place] = list_of(part)[place];
      lower[place] = 0;
    }

    LANEFOLD_KEEP_ROLLED
    for (uint32 other = block % sharers; other < static_cast<uint32>(layout_.parts()); other += sharers) {
      const uint32 other_length = *length_of(other);
      for (uint32 place = thread_index(); place < other_length; place += max_block_threads)
        others[place] = list_of(other)[place];
      sync_block();
      for (uint32 place = thread_index(); place < length; place += max_block_threads) {
        const uint64 key = own[place];
        lower[place] += partition_point(0U, other_length, [&](uint32 at) { return others[at] < key; });
      }
      sync_block();
    }

    for (uint32 place = thread_index(); place < length; place += max_block_threads)
      atomic_add(ranks() + find_or_add(own[place]).slot, lower[place]);
  }

  [[nodiscard]] LANEFOLD_DEVICE uint64* keys() const { return at<uint64>(0); }
  [[nodiscard]] LANEFOLD_DEVICE uint32* ranks() const { return at<uint32>(layout_.ranks()); }
  [[nodiscard]] LANEFOLD_DEVICE bool has_key(int64 slot) const { return keys()[slot] != free_slot; }

 private:
  template <class Item>
  [[nodiscard]] LANEFOLD_DEVICE Item* at(int64 offset) const {
    return reinterpret_cast<Item*>(memory_ + offset);
  }
  [[nodiscard]] LANEFOLD_DEVICE uint64* list_of(uint32 part) const {
    return at<uint64>(layout_.lists()) + int64{part} * list_keys;
  }
  [[nodiscard]] LANEFOLD_DEVICE uint32* length_of(uint32 part) const {
    return at<uint32>(layout_.lengths() + int64{part} * key_table_layout::length_stride);
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 home_of(uint64 key) const {
    // One round would send keys that are equally far apart to crowded slots.
    const uint64 hash = mixed(0, mixed(0, key)) >> 32;
    return static_cast<uint32>(hash * static_cast<uint32>(layout_.slots() / home_slots) >> 32) * home_slots;
  }

  LANEFOLD_DEVICE entry overflow() const {
    give_up();
    return {};
  }

  LANEFOLD_DEVICE entry enlist(uint64 key, uint32 slot) const {
    const uint32 part = slot >> bucket_bits;
    const uint32 place = atomic_add(length_of(part), 1U);
    if (place >= list_keys) return overflow();
    list_of(part)[place] = key;
    ranks()[slot] = 0;
    return {slot, true};
  }

  key_table_layout layout_;
  uint8* memory_;
  key_facts& facts_;
};

}  // namespace lanefold::detail
