// The checks on a call's memory that templates and run-time plans share.
#pragma once

#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/backends/footprint.hpp>
#include <lanefold/backends/operand_role.hpp>
#include <lanefold/core/error.hpp>
#include <lanefold/iterators/leaf.hpp>

namespace lanefold::detail {

// One leaf of an operand, of which the call uses `count` items.
struct buffer_use {
  leaf memory;
  int64 count;
  operand_role role;
  int place = 0;                 // Its number among the operand's leaves.
  int scalar = 0;                // A run-time call can give one buffer as two types.
  bool is_vouched_for = false;   // It lies beneath a layout whose overlap the caller has checked.
  bool is_open_ended = false;    // It has no length, and the data may give it more than `count` items.
  bool is_for_one_item = false;  // The call's count is one.

  [[nodiscard]] bool is_written() const { return detail::is_written(role) && !memory.holds_indices; }

  // Indices may pick any of a permutation's values. Where their number is unknown, only one is sure to exist.
  [[nodiscard]] footprint bytes() const {
    if (count == 0 || is_vouched_for) return {};
    int64 items = count;
    if (memory.is_permuted) items = memory.value_count == unknown_value_count ? 1 : memory.value_count;
    return footprint_of(memory.first_address(), memory.step, items, memory.value_bytes);
  }

  // A byte of the leaf's allocation, which its origin need not be.
  [[nodiscard]] const void* used_byte() const {
    return static_cast<const uint8*>(memory.origin) + static_cast<int64>(memory.offset);
  }
};

inline void check_reduce_has_items(int64 count) {
  if (count == 0) refuse({"a reduce of no items needs an init"});
}

inline void check_has_extremum(int64 count) {
  if (count == 0) refuse({"there is no smallest or largest of no items"});
}

inline void check_address(const buffer_use& use) {
  if (use.count == 0) return;
  if (use.memory.origin == nullptr) refuse({role_name(use.role), " is a null pointer"});
  if (address_of(use.memory.origin) % use.memory.alignment != 0) {
    refuse({role_name(use.role), " is misaligned: its items need an address that is a multiple of ",
            use.memory.alignment});
  }
}

// Kernels check no index against a layout's extents, so this must hold for all of them.
inline bool is_within_layout(const buffer_use& use) {
  const layout_items& items = use.memory.in_layout;
  if (use.count == 0 || items.size < 0) return true;
  const uint64 last = items.first + static_cast<uint64>(use.count - 1) * items.step;
  return larger(items.first, last) < static_cast<uint64>(items.size);
}

inline void check_within_layout(const buffer_use& use) {
  if (is_within_layout(use)) return;
  refuse({role_name(use.role), " is too short: the call goes beyond the ", use.memory.in_layout.size,
          " items of its layout"});
}

// Whether the i-th item written can meet only the i-th item read, as a record's field does the record.
inline bool go_in_step(const leaf& read, const leaf& written) {
  if (read.step != written.step || read.is_permuted != written.is_permuted || read.route != written.route)
    return false;
  const auto distance = static_cast<int64>(smaller(read.step, -read.step));
  const auto shift = static_cast<int64>(written.first_address() - read.first_address());
  return shift <= distance - written.item_bytes && shift >= read.item_bytes - distance;
}

// Results replace the very items that they come from. A reduce's one result may replace the first.
inline bool is_in_place(const buffer_use& read, const buffer_use& written) {
  if (read.count == 1) return true;
  if (written.role == operand_role::output && written.count == 1) {
    const uint64 address = written.memory.first_address();
    return address == read.memory.first_address() || address == read.bytes().begin;
  }
  return go_in_step(read.memory, written.memory);
}

inline bool stores_unchanged(const buffer_use& read, const buffer_use& written) {
  if (read.memory.holds_indices || read.memory.is_transformed || written.memory.is_transformed) return false;
  return read.place == written.place && read.scalar == written.scalar &&
         read.memory.item_bytes == written.memory.item_bytes;
}

inline bool are_two_parts(const buffer_use& a, const buffer_use& b) {
  return a.role != b.role && is_part(a.role) && is_part(b.role);
}

// A part without a length may lie anywhere in another's buffer, and the kernel finds out whether they meet. A
// single item goes to only one part.
inline bool may_share_a_buffer(const buffer_use& a, const buffer_use& b) {
  const bool may_stay_apart = a.is_open_ended || b.is_open_ended || a.is_for_one_item;
  return are_two_parts(a, b) && a.is_written() && b.is_written() && may_stay_apart;
}

inline void check_items_stay_apart(const buffer_use& written) {
  if (written.count <= 1 || written.is_vouched_for) return;
  const char* const name = role_name(written.role);
  if (written.memory.may_repeat) refuse({name, " has strides by which its items may overlap"});
  if (written.memory.step == 0) refuse({name, " has a stride of zero, so its items overlap"});
}

[[gnu::noinline]] inline void check_overlap(const buffer_use& written, const buffer_use& other) {
  const operand_use other_use = facts_of(other.role).use;
  if (other_use == operand_use::read_first || !meet(written.bytes(), other.bytes())) return;
  if (may_share_a_buffer(written, other)) return;
  const char* const name = role_name(written.role);
  const char* const other_name = role_name(other.role);
  if (other.is_written() && other.role == written.role) refuse({"two parts of ", name, " overlap"});
  if (is_written(other.role) && !other.is_written()) refuse({name, " overlaps the indices of ", other_name});
  const bool must_stay_apart = other.is_written() || other_use == operand_use::looked_up ||
                               facts_of(written.role).use == operand_use::written_apart;
  if (must_stay_apart) refuse({name, " overlaps ", other_name});
  if (other.memory.is_promised_constant)
    refuse({name, " overlaps ", other_name, ", which is loaded as read_only"});
  if (!is_in_place(other, written)) {
    refuse({name, " overlaps ", other_name, " without being exactly the same items"});
  }
  if (other_use == operand_use::read_twice && !stores_unchanged(other, written)) {
    refuse({name, " overlaps ", other_name, " without storing the keys unchanged"});
  }
}

// `for_each_use(visit)` calls visit(buffer_use) for every leaf of the call, always in the same order.
template <class Uses>
void check_buffers(const Uses& for_each_use) {
  for_each_use([](const buffer_use& use) {
    check_address(use);
    check_within_layout(use);
  });
  int written_position = 0;
  for_each_use([&](const buffer_use& written) {
    int other_position = 0;
    if (written.is_written()) {
      check_items_stay_apart(written);
      for_each_use([&](const buffer_use& other) {
        if (other_position++ != written_position) check_overlap(written, other);
      });
    }
    ++written_position;
  });
}

// Scratch from the caller. Without `data`, the library provides it.
struct caller_scratch {
  void* data = nullptr;
  uint64 bytes = 0;

  [[nodiscard]] footprint claimed() const {
    if (data == nullptr) return {};
    return {address_of(data), smaller(bytes, ~address_of(data))};
  }
};

inline void check_scratch_overlap(caller_scratch scratch, const buffer_use& use) {
  if (scratch.data == nullptr) return;
  if (meet(scratch.claimed(), use.bytes())) refuse({"the scratch overlaps ", role_name(use.role)});
}

// The aligned start of a caller's scratch. `required` is the size that the caller was told to provide.
inline void* aligned_scratch(caller_scratch scratch, uint64 required) {
  if (scratch.data == nullptr) return nullptr;
  if (scratch.bytes < required) {
    refuse({"too little scratch: this call needs ", required, " bytes and was given ", scratch.bytes});
  }
  if (required == 0) return nullptr;
  return static_cast<uint8*>(scratch.data) + (-address_of(scratch.data) % scratch_alignment);
}

}  // namespace lanefold::detail
