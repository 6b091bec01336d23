// What a plan needs from each call, and how the call's slots become the entry point's parameters.
#pragma once

#include <cstddef>
#include <cstdint>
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

// How many items of an operand a call uses.
enum class item_use : std::uint8_t { count, one, any };

struct operand {
  operand_role role = operand_role::input;
  item_use uses = item_use::count;
  extent shape;
};

struct signature {
  std::vector<slot_use> slots;
  std::vector<operand> operands;
  bool needs_items = false;  // A reduce with no init has no result for an empty input.
  bool may_overlap = false;  // Only a custom kernel knows what it does with its buffers.
};

}  // namespace lanefold::runtime
