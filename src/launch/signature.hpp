// What a plan needs from each call, and how the call's slots become the entry point's parameters.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <lanefold/backends/buffer_checks.hpp>

#include "describe/iterator.hpp"

namespace lanefold::runtime {

// One use of a slot.
struct slot_use {
  slot_index slot = 0;
  bool is_buffer = false;
  std::size_t bytes = 0;      // Of a value.
  std::size_t alignment = 1;  // Of a buffer. A value is copied, so it may lie anywhere.
  std::string meaning;        // For messages: "a buffer of float".
  std::optional<std::size_t> parameter{};
};

// As much of an iterator as decides its length and the memory that it touches.
struct extent {
  iterator_kind kind = iterator_kind::buffer;
  slot_index slot = 0;
  int item_bytes = 0;
  std::size_t length_parameter = 0;  // Through which a reverse learns where its base ends.
  std::vector<extent> parts;
};

using detail::operand_role;

struct operand {
  operand_role role = operand_role::input;
  bool is_single = false;  // A call uses one item of it, not `count`.
  extent shape;
};

struct signature {
  std::vector<slot_use> slots;
  std::vector<operand> operands;
  bool needs_items = false;  // A reduce with no init has no result for an empty input.
};

}  // namespace lanefold::runtime
