// An iterator is a tree. Its leaves are generators, or memory as described here.
#pragma once

#include <lanefold/core/config.hpp>
#include <lanefold/core/fault_kinds.hpp>

namespace lanefold::detail {

// Adds a word to a hash.
LANEFOLD_HOST_DEVICE constexpr uint64 mixed(uint64 hash, uint64 word) {
  const uint64 product = (hash ^ word ^ 0x2545'F491'4F6C'DD1D) * 0x9E37'79B9'7F4A'7C15;
  return product ^ (product >> 29);
}

// Item i is item first + i * step of a layout, modulo 2^64.
struct layout_items {
  int64 size = -1;  // It is negative where there is no layout, or where indices pick from it.
  uint64 first = 0;
  uint64 step = 1;
};

// How sure it is that a word of a function object is a pointer.
enum class evidence : uint8 { none, doubtful, likely, certain };

struct leaf {
  const void* origin;
  int item_bytes;
  int alignment;
  bool is_backward = false;    // Item i is at origin - 1 - i, not at origin + i.
  bool is_scattered = false;   // Items are picked from it by an index or a stride.
  bool holds_indices = false;  // Only read, even under an output.

  // The rest serves the checks for overlap. Item i lies offset + i * step bytes past the origin, modulo 2^64.
  // Under a permutation that is where value i lies. A layout counts as a permutation of runs of items.
  bool is_transformed = false;
  bool is_permuted = false;
  bool is_promised_constant = false;  // The GPU may load it again at any time.
  bool may_repeat = false;            // A layout may give two of its items one position.
  evidence is_captured{};             // A function holds a pointer to it.
  uint32 span_items = 0;              // The length that follows that pointer, if any.
  uint64 offset = 0;
  uint64 step = static_cast<uint64>(item_bytes);
  int64 value_count = 0;
  uint64 value_bytes = static_cast<uint64>(item_bytes);
  uint64 route = 0;  // A hash of all that decides which value is item i.
  layout_items in_layout{};

  // The lowest address of `count` items from index `first` on. Not for scattered leaves.
  [[nodiscard]] LANEFOLD_HOST_DEVICE uint64 lowest_address(int64 first, int64 count) const {
    const int64 items = is_backward ? -first - count : first;
    return reinterpret_cast<uint64>(origin) + static_cast<uint64>(items) * item_bytes;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE uint64 first_address() const {
    return reinterpret_cast<uint64>(origin) + offset;
  }

  // Item i becomes what was item first + i * stride.
  LANEFOLD_HOST_DEVICE void renumber(int64 first, int64 stride) {
    in_layout.first += static_cast<uint64>(first) * in_layout.step;
    in_layout.step *= static_cast<uint64>(stride);
    if (is_permuted) {
      route = mixed(mixed(route, static_cast<uint64>(first)), static_cast<uint64>(stride));
    } else {
      offset += static_cast<uint64>(first) * step;
      step *= static_cast<uint64>(stride);
    }
  }
};

// An index with which a permutation would leave its values.
struct bad_index {
  bool exists = false;
  int64 index = 0;
  int64 value_count = 0;
};

// What adaptors do to the leaves beneath them.
namespace leaf_change {

struct reversed {
  int64 end = 0;

  LANEFOLD_HOST_DEVICE void operator()(leaf& memory) const {
    if (!memory.is_scattered) memory.is_backward = !memory.is_backward;
    memory.renumber(end - 1, -1);
  }
};

struct strided {
  int64 first;
  int64 stride;

  LANEFOLD_HOST_DEVICE void operator()(leaf& memory) const {
    memory.is_scattered = true;
    memory.renumber(first, stride);
  }
};

struct permuted {
  uint64 hash_of_indices;
  int64 value_count;

  LANEFOLD_HOST_DEVICE void operator()(leaf& memory) const {
    if (!memory.is_permuted) memory.value_count = value_count;
    memory.is_scattered = true;
    memory.is_permuted = true;
    memory.in_layout = {};
    memory.route = mixed(memory.route, hash_of_indices);
  }
};

struct indices {
  LANEFOLD_HOST_DEVICE void operator()(leaf& memory) const { memory.holds_indices = true; }
};

struct transformed {
  LANEFOLD_HOST_DEVICE void operator()(leaf& memory) const { memory.is_transformed = true; }
};

struct promised_constant {
  LANEFOLD_HOST_DEVICE void operator()(leaf& memory) const { memory.is_promised_constant = true; }
};

}  // namespace leaf_change

// Whether a visitor is also shown what generators and functions hold. See fingerprint.hpp.
template <class Visitor>
inline constexpr bool takes_states = false;

// Passes leaves on to a visitor as an adaptor sees them.
template <class Change, class Visitor>
struct changing_visitor {
  Change change;
  const Visitor& visit;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE void operator()(leaf memory) const {
    change(memory);
    visit(memory);
  }
};

template <class Change, class Visitor>
inline constexpr bool takes_states<changing_visitor<Change, Visitor>> = takes_states<Visitor>;

template <class Change, class Visitor>
LANEFOLD_HOST_DEVICE changing_visitor<Change, Visitor> seen_as(const Change& change, const Visitor& visit) {
  return {change, visit};
}

}  // namespace lanefold::detail
