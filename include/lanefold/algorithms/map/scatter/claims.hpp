// A hash table in which each position of an output claims its place. The last position keeps it.
#pragma once

#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

// It is a power of two. At least a third of the slots stay empty, which keeps probes short.
LANEFOLD_HOST_DEVICE constexpr int64 claim_slots_for(int64 count) {
  int64 slots = 2;
  while (slots < count + count / 2) slots *= 2;
  return slots;
}

// Indices that rise throughout cannot repeat, and need no table.
template <class Out>
LANEFOLD_HOST_DEVICE bool rises_at(const Out& out, int route, int64 position) {
  return access::destination_of(out, route, position - 1).place <
         access::destination_of(out, route, position).place;
}

// `Atomics` has `load(slot)`, and `exchange_if(slot, expected, word)`. Each gives the word as it was.
template <class Atomics, class Out>
class claims {
 public:
  // The slots start as zeros. Claims from before position `first` do not count, so they need no clearing.
  LANEFOLD_HOST_DEVICE claims(const Out& out, int route, uint64* slots, int64 slot_count, int64 first = 0)
      : out_(out), route_(route), slots_(slots), last_slot_(slot_count - 1), first_(first) {}

  // Gives a `repeated_index` if the place has been claimed before.
  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE fault claim(int64 position) const {
    const auto [place, is_written] = access::destination_of(out_, route_, position);
    if (!is_written) return {};
    probe at = first_probe(place);
    while (true) {
      at = find(place, at);
      if (at.holder > position) return {fault_kind::repeated_index, at.holder, place, position};
      const int64 seen = holder_in(Atomics::exchange_if(slots_ + at.slot, at.holder + 1, position + 1));
      if (seen == at.holder) break;
      at.holder = seen;
    }
    return {at.holder < first_ ? fault_kind::none : fault_kind::repeated_index, position, place, at.holder};
  }

  // All claims must have been made.
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool is_replaced(int64 position) const {
    const auto [place, is_written] = access::destination_of(out_, route_, position);
    if (!is_written) return false;
    const probe at = first_probe(place);
    return at.holder != position && find(place, at).holder > position;
  }

 private:
  struct probe {
    uint64 number;
    uint64 slot;
    int64 holder;
  };

  // A slot holds one more than a position.
  static LANEFOLD_HOST_DEVICE int64 holder_in(uint64 word) { return static_cast<int64>(word) - 1; }

  LANEFOLD_CALLS_USER_CODE
  [[nodiscard]] LANEFOLD_HOST_DEVICE probe look(uint64 number, uint64 slot) const {
    return {number, slot & last_slot_, holder_in(Atomics::load(slots_ + (slot & last_slot_)))};
  }

  // It is not hashed, so that neighbouring places share cache lines.
  [[nodiscard]] LANEFOLD_HOST_DEVICE probe first_probe(int64 place) const { return look(0, place); }

  // Goes on to a slot that is free, or held for this place.
  [[nodiscard]] LANEFOLD_HOST_DEVICE probe find(int64 place, probe at) const {
    while (at.holder >= first_ && access::destination_of(out_, route_, at.holder).place != place) {
      at = look(at.number + 1, mixed(0, place) + at.number);
    }
    return at;
  }

  const Out& out_;
  int route_;
  uint64* slots_;
  uint64 last_slot_;
  int64 first_;
};

}  // namespace lanefold::detail
