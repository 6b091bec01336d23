#include "launch/call_overlap.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <string_view>

namespace lanefold::runtime {
namespace {

std::uint64_t hash_of_value(const argument& value) {
  return std::hash<std::string_view>{}({static_cast<const char*>(value.data), value.bytes});
}

// The number of a buffer's items counts only where a reverse starts from the last.
std::uint64_t hash_of_slot(const extent& node, const call& given, bool needs_length) {
  switch (node.kind) {
    case iterator_kind::buffer: {
      const argument memory = given.argument_in(node.slot);
      return detail::mixed(detail::address_of(memory.data), needs_length ? memory.bytes : 0);
    }
    case iterator_kind::constant:
    case iterator_kind::counting:
    case iterator_kind::layout:
    case iterator_kind::shifted:
    case iterator_kind::shuffle:
    case iterator_kind::strided:
    case iterator_kind::take:
      return hash_of_value(given.argument_in(node.slot));
    default:
      return node.state_slot ? hash_of_value(given.argument_in(*node.state_slot)) : 0;
  }
}

std::uint64_t hash_of_tree(const extent& node, const call& given, bool needs_length) {
  const bool changes_nothing = node.kind == iterator_kind::cache_modified ||
                               node.kind == iterator_kind::distinct ||
                               (node.kind == iterator_kind::take && !needs_length);
  if (changes_nothing) return hash_of_tree(node.parts.front(), given, needs_length);

  std::uint64_t hash = detail::mixed(node.hash_of_op, static_cast<std::uint64_t>(node.kind));
  hash = detail::mixed(hash, static_cast<std::uint64_t>(node.scalar));
  hash = detail::mixed(hash, hash_of_slot(node, given, needs_length));
  for (const extent& part : node.parts) {
    hash =
        detail::mixed(hash, hash_of_tree(part, given, needs_length || node.kind == iterator_kind::reverse));
  }
  return hash;
}

const void* pointer_in(const argument& state, const layout_entry& field) {
  const void* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), static_cast<const std::byte*>(state.data) + field.offset,
              sizeof pointer);
  return pointer;
}

bool may_end_a_range(const argument& state, const type_layout& layout, const layout_entry& field) {
  return std::ranges::any_of(layout.pointers, [&](const layout_entry& other) {
    const void* const begin = pointer_in(state, other);
    const bool is_alike = other.scalar == field.scalar && other.pointee_bytes == field.pointee_bytes;
    return is_alike && begin != nullptr && std::less{}(begin, pointer_in(state, field));
  });
}

// Of a table, only the item that is pointed to is known to exist. The end of a range points to none, and the
// next allocation may begin there.
void check_state(const argument& state, const type_layout& layout, const call& given,
                 std::span<const detail::buffer_use> buffers, bordered_memory& bordered) {
  for (const layout_entry& field : layout.pointers) {
    const detail::leaf pointee{pointer_in(state, field), static_cast<int>(field.pointee_bytes), 1};
    const detail::buffer_use table{.memory = pointee, .count = 1, .role = operand_role::op_state};
    const auto borders_on = [&](const detail::footprint& other) {
      return detail::meet(table.bytes(), other) && pointee.first_address() <= other.begin &&
             may_end_a_range(state, layout, field);
    };
    for (const detail::buffer_use& use : buffers) {
      if (!use.is_written()) continue;
      if (borders_on(use.bytes())) {
        bordered.output = &use;
      } else {
        detail::check_overlap(use, table);
      }
    }
    if (borders_on(given.scratch.claimed())) {
      bordered.scratch = true;
    } else {
      detail::check_scratch_overlap(given.scratch, table);
    }
  }
}

}  // namespace

std::uint64_t fingerprint_of(const extent& node, const call& given) {
  return hash_of_tree(node, given, false);
}

bordered_memory check_overlap(const call_contract& expected, const call& given,
                              std::span<const detail::buffer_use> buffers) {
  detail::check_buffers([&](const auto& visit) { std::ranges::for_each(buffers, visit); });
  for (const detail::buffer_use& use : buffers) detail::check_scratch_overlap(given.scratch, use);
  bordered_memory bordered;
  for (const slot_use& use : expected.slots) {
    if (use.is_state && use.held)
      check_state(given.argument_in(use.slot), *use.held, given, buffers, bordered);
  }
  return bordered;
}

}  // namespace lanefold::runtime
