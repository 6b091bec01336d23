#include "launch/bound_call.hpp"

#include <algorithm>
#include <limits>

#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

// No process has more memory, and below this no arithmetic on addresses or lengths can wrap.
constexpr std::size_t max_buffer_bytes = std::size_t{1} << 60;

// The buffer that alone sets the length of an iterator, or null.
const extent* sole_buffer(const extent& node) {
  if (node.kind == iterator_kind::buffer) return &node;
  return node.parts.size() == 1 && node.kind != iterator_kind::take ? sole_buffer(node.parts.front())
                                                                    : nullptr;
}

[[noreturn]] void refuse_short(const operand& used, std::int64_t length, std::int64_t needed) {
  const extent* buffer = sole_buffer(used.shape);
  const std::string where = buffer != nullptr ? ", in slot " + std::to_string(buffer->slot) + "," : "";
  refuse(detail::role_name(used.role), where, " is too short: it holds ", length, " items, but ",
         used.uses == item_use::one ? "the call needs " : "the count is ", needed);
}

}  // namespace

bound_call::bound_call(const signature& expected, const call& given) : expected_(expected), given_(given) {
  detail::check_not_negative("the count", given.count);
  if (expected.needs_items) detail::check_reduce_has_items(given.count);
  for (const slot_use& use : expected.slots) bind_slot(use);
  for (const operand& used : expected.operands) {
    const std::int64_t length = measure(used.shape);
    const std::int64_t needed = items_used(used, length);
    if (length < needed) refuse_short(used, length, needed);
    list_buffers(used.shape, 0, {.memory = {}, .count = needed, .role = used.role});
  }
  if (expected.may_overlap) return;
  detail::check_buffers([this](const auto& visit) { std::ranges::for_each(buffers(), visit); });
  for (const detail::buffer_use& use : buffers()) detail::check_scratch_overlap(given.scratch, use);
}

void bound_call::bind_slot(const slot_use& use) {
  if (use.slot >= given_.argument_count) {
    refuse("slot ", use.slot, ", ", use.meaning, ", is missing: the call has ", given_.argument_count,
           " args");
  }
  const argument given = argument_in(use.slot);
  if (!use.is_buffer && given.bytes != use.bytes) {
    refuse("slot ", use.slot, ", ", use.meaning, ", has the wrong size: ", given.bytes, " bytes instead of ",
           use.bytes);
  }
  if (given.data == nullptr && given.bytes > 0)
    refuse("slot ", use.slot, ", ", use.meaning, ", is a null pointer");
  if (given.bytes > max_buffer_bytes) {
    refuse("slot ", use.slot, ", ", use.meaning, ", claims an impossible size: ", given.bytes, " bytes");
  }
  if (given.bytes > 0 && (detail::address_of(given.data) & (use.alignment - 1)) != 0) {
    refuse("slot ", use.slot, ", ", use.meaning, ", is misaligned: its address must be a multiple of ",
           use.alignment);
  }
  // A buffer's parameter is its address, which is the first member of its argument.
  if (use.parameter)
    addresses_[*use.parameter + 1] = use.is_buffer ? address_of_argument(use.slot) : given.data;
}

std::int64_t bound_call::integer_in(slot_index slot) const {
  std::int64_t value = 0;
  std::memcpy(&value, argument_in(slot).data, sizeof value);
  return value;
}

// The node's length. On the way it sets the parameters that tell each reverse where to start.
std::int64_t bound_call::measure(const extent& node) {
  switch (node.kind) {
    case iterator_kind::buffer:
      return static_cast<std::int64_t>(argument_in(node.slot).bytes) / node.item_bytes;
    case iterator_kind::take: {
      const std::int64_t available = measure(node.parts.front());
      const std::int64_t taken = integer_in(node.slot);
      if (taken < 0) refuse("slot ", node.slot, " gives a take the negative length ", taken);
      if (taken > available) {
        refuse("slot ", node.slot, " gives a take the length ", taken,
               ", but its base is too short: it holds ", available, " items");
      }
      return taken;
    }
    case iterator_kind::reverse:
      lengths_[node.length_parameter] = measure(node.parts.front());
      addresses_[node.length_parameter + 1] = &lengths_[node.length_parameter];
      return lengths_[node.length_parameter];
    case iterator_kind::strided: {
      const std::int64_t stride = integer_in(node.slot);
      if (stride <= 0) refuse("slot ", node.slot, " gives the stride ", stride, ", which is not positive");
      return detail::divide_up(measure(node.parts.front()), stride);
    }
    case iterator_kind::permutation: {
      // With no values every index is out of range, so there is no item to be had.
      const bool has_values = measure(node.parts.front()) > 0;
      const std::int64_t indices = measure(node.parts.back());
      return has_values ? indices : 0;
    }
    default: {
      std::int64_t shortest = unbounded;
      for (const extent& part : node.parts) shortest = std::min(shortest, measure(part));
      return shortest;
    }
  }
}

// `start` is where, among the node's own items, the call sets out forwards or backwards.
void bound_call::list_buffers(const extent& node, std::int64_t start, detail::buffer_use use) {
  detail::leaf& memory = use.memory;
  const auto list_scattered = [&](const extent& base) {
    detail::buffer_use scattered = use;
    scattered.memory.is_scattered = true;
    scattered.memory.is_backward = false;
    list_buffers(base, 0, scattered);
  };

  switch (node.kind) {
    case iterator_kind::buffer:
      memory.origin = static_cast<const std::byte*>(argument_in(node.slot).data) + start * node.item_bytes;
      memory.item_bytes = node.item_bytes;
      memory.alignment = 1;  // bind_slot has checked it, and can name the slot.
      buffer_slots_[buffer_count_] = node.slot;
      buffers_.items[buffer_count_++] = use;
      break;
    case iterator_kind::reverse:
      memory.is_backward = !memory.is_backward && !memory.is_scattered;
      list_buffers(node.parts.front(), memory.is_scattered ? 0 : lengths_[node.length_parameter] - start,
                   use);
      break;
    case iterator_kind::strided:
      list_scattered(node.parts.front());
      break;
    case iterator_kind::permutation:
      list_scattered(node.parts.front());
      memory.holds_indices = true;
      list_buffers(node.parts.back(), start, use);
      break;
    default:
      for (const extent& part : node.parts) list_buffers(part, start, use);
  }
}

}  // namespace lanefold::runtime
