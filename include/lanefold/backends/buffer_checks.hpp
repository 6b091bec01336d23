// The checks on a call's memory that templates and run-time plans share.
#pragma once

#include <lanefold/algorithms/schedule.hpp>
#include <lanefold/backends/operand_role.hpp>
#include <lanefold/error.hpp>
#include <lanefold/iterators/leaf.hpp>

namespace lanefold::detail {

// One leaf of an operand, of which the call uses `count` items.
struct buffer_use {
  leaf memory;
  int64 count;
  operand_role role;

  [[nodiscard]] bool is_written() const { return detail::is_written(role) && !memory.holds_indices; }
  [[nodiscard]] bool is_contiguous() const { return !memory.is_scattered; }
  [[nodiscard]] uint64 begin() const { return memory.lowest_address(0, count); }
  [[nodiscard]] uint64 end() const { return begin() + static_cast<uint64>(count) * memory.item_bytes; }

  // A byte of the leaf's allocation. The origin of a backward leaf may lie just past it.
  [[nodiscard]] const void* used_byte() const {
    return static_cast<const uint8*>(memory.origin) - (memory.is_backward ? 1 : 0);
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

// Results replace the very items that they come from. A reduce's one result may replace the first.
inline bool is_in_place(const buffer_use& read, const buffer_use& written) {
  if (written.role == operand_role::output && written.count == 1) return read.begin() == written.begin();
  return read.memory.origin == written.memory.origin &&
         read.memory.is_backward == written.memory.is_backward &&
         read.memory.item_bytes == written.memory.item_bytes;
}

// Of outputs without a known length only the first item is listed, and a part that gets nothing lacks even
// that. So the parts of a partition may share a buffer, one after the other or from its two ends.
inline bool may_be_an_empty_part(const buffer_use& a, const buffer_use& b) {
  return a.role != b.role && is_part(a.role) && is_part(b.role) && a.count == 1 && b.count == 1;
}

[[gnu::noinline]] inline void check_overlap(const buffer_use& written, const buffer_use& other) {
  const operand_use other_use = facts_of(other.role).use;
  if (other_use == operand_use::read_first) return;
  if (!written.is_contiguous() || !other.is_contiguous() || written.count == 0 || other.count == 0) return;
  if (written.begin() >= other.end() || other.begin() >= written.end()) return;
  if (may_be_an_empty_part(written, other)) return;
  if (other.is_written() && other.role == written.role)
    refuse({"two parts of ", role_name(other.role), " overlap"});
  const bool must_stay_apart = other.is_written() || other_use == operand_use::looked_up ||
                               facts_of(written.role).use == operand_use::written_apart;
  if (must_stay_apart) refuse({role_name(written.role), " overlaps ", role_name(other.role)});
  if (!is_in_place(other, written)) {
    refuse({role_name(written.role), " overlaps ", role_name(other.role),
            " without being exactly the same items"});
  }
}

// `for_each_use(visit)` calls visit(buffer_use) for every leaf of the call, always in the same order.
template <class Uses>
void check_buffers(const Uses& for_each_use) {
  for_each_use(check_address);
  int written_position = 0;
  for_each_use([&](const buffer_use& written) {
    int other_position = 0;
    if (written.is_written()) {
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
};

inline void check_scratch_overlap(caller_scratch scratch, const buffer_use& use) {
  if (scratch.data == nullptr || !use.is_contiguous() || use.count == 0) return;
  const uint64 begin = address_of(scratch.data);
  const bool overlaps = use.begin() >= begin ? use.begin() - begin < scratch.bytes : begin < use.end();
  if (overlaps && scratch.bytes != 0) refuse({"the scratch overlaps ", role_name(use.role)});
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
