// What a plan needs from each call, and how the call's slots become the entry point's parameters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <lanefold/backends/buffer_checks.hpp>

#include "describe/iterator.hpp"
#include "describe/signature.hpp"
#include "describe/type_layout.hpp"

namespace lanefold::runtime {

// One use of a slot.
struct slot_use {
  slot_index slot = 0;
  bool is_buffer = false;
  std::size_t bytes = 0;      // Of a value.
  std::size_t alignment = 1;  // Of a buffer. A value is copied, so it may lie anywhere.
  std::string meaning;        // For messages: "a buffer of float".
  std::optional<std::size_t> parameter{};
  std::optional<type_layout> held{};  // Of the value, or of the buffer's items. None for a size, an int64_t.
  const type* item = nullptr;         // That type itself.
  std::string_view member{};          // Of the signature, whose iterator, op or size the slot belongs to.
  bool is_written = false;
  bool is_state = false;  // Of an op, which may follow the pointers in it.
};

// As much of an iterator as decides its length and the memory that it touches.
struct extent {
  iterator_kind kind = iterator_kind::buffer;
  slot_index slot = 0;
  int item_bytes = 0;
  scalar_kind scalar = scalar_kind::none;
  int rank = 0;  // Of a layout.
  bool is_transposed = false;
  bool loads_read_only = false;
  std::uint64_t hash_of_op = 0;  // Of its code.
  std::optional<slot_index> state_slot{};
  // Through which a reverse learns where its base ends, a permutation how many values it has, a layout its
  // index map, or a shifted iterator its shift.
  std::optional<std::size_t> measure_parameter{};
  std::vector<extent> parts;
};

struct operand {
  operand_role role = operand_role::input;
  item_use uses = item_use::count;
  extent shape;
  std::optional<std::size_t> used_parameter{};  // Through which the code learns that number.
};

// The ends of even bins. `check` takes their bytes, and refuses a bad range.
struct range_slots {
  slot_index lower;
  slot_index upper;
  void (*check)(const void* lower, const void* upper);
};

// The output that a check for repeated indices looks at.
struct checked_route {
  operand_role role;
  item_use uses;
};

struct call_contract {
  std::vector<slot_use> slots;
  std::vector<operand> operands;
  std::optional<std::size_t> extent_slot;  // Places in `slots`.
  std::optional<std::size_t> width_slot;
  std::optional<std::size_t> matrices_parameter;  // Of a transposing transform.
  std::optional<range_slots> range;
  std::function<void(std::int64_t)> check_count;
  std::vector<operand_role> checked_roles;  // What each of the code's checks looks at.
  std::vector<checked_route> checked_routes;
  bool may_overlap = false;  // Only a custom kernel knows what it does with its buffers.
};

// Without its parts and its parameter.
extent extent_of(const iterator& node);

// How many items a call uses of an operand that has `length`.
std::int64_t items_used(item_use uses, std::int64_t length, const detail::call_sizes& sizes);

}  // namespace lanefold::runtime
