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
  const int64 before = access::destination_of(out, route, position - 1).place;
  const bool is_known = access::routes<Out>().is_direct || before != no_place;
  return is_known && before < access::destination_of(out, route, position).place;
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
    const destination to = access::destination_of(out_, route_, position);
    if (!to.is_written) return {};
    const int64 place = to.place;
    probe at = look_at(place);
    while (true) {
      at = find(place, at);
      if (at.holder > position) return {fault_kind::repeated_index, at.holder, place, position};
      const int64 seen = holder_in(Atomics::exchange_if(slots_ + at.slot, at.holder + 1, position + 1));
      if (seen == at.holder) break;
      at.holder = seen;
    }
    return {at.holder < first_ ? fault_kind::none : fault_kind::repeated_index, position, place, at.holder};
  }

  // All claims must have been made. A bad index counts, since it is the write that reports it.
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool keeps_place(int64 position) const {
    const destination to = access::destination_of(out_, route_, position);
    if (!to.is_written) return to.is_bad_index;
    const probe at = look_at(to.place);
    return at.holder == position || find(to.place, at).holder == position;
  }

 private:
  struct probe {
    uint64 slot;
    int64 holder;
  };

  // A slot holds one more than a position.
  static LANEFOLD_HOST_DEVICE int64 holder_in(uint64 word) { return static_cast<int64>(word) - 1; }

  LANEFOLD_CALLS_USER_CODE
  [[nodiscard]] LANEFOLD_HOST_DEVICE probe look_at(uint64 slot) const {
    return {slot & last_slot_, holder_in(Atomics::load(slots_ + (slot & last_slot_)))};
  }

  // Goes on to a slot that is free, or held for this place. A place first tries the slot of its own number,
  // so that neighbours share cache lines. That fills long runs of slots, which a hashed stride leaps over.
  [[nodiscard]] LANEFOLD_HOST_DEVICE probe find(int64 place, probe at) const {
    while (at.holder >= first_ && access::destination_of(out_, route_, at.holder).place != place) {
      at = look_at(at.slot + (mixed(0, place) | 1));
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
