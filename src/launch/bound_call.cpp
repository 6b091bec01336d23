#include "launch/bound_call.hpp"

#include <algorithm>
#include <limits>
#include <new>

#include "launch/call_overlap.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

// No process has more memory, and below this no arithmetic on addresses or lengths can wrap.
constexpr std::size_t max_buffer_bytes = std::size_t{1} << 60;

// The buffer that alone sets the length of an iterator, or null.
const extent* sole_buffer(const extent& node) {
  if (node.kind == iterator_kind::buffer) return &node;
  const bool has_own_length = node.kind == iterator_kind::take || node.kind == iterator_kind::layout ||
                              node.kind == iterator_kind::shifted;
  return node.parts.size() == 1 && !has_own_length ? sole_buffer(node.parts.front()) : nullptr;
}

std::size_t measure_parameter_of(const extent& node) {
  if (!node.measure_parameter) fail(error_code::internal, "an iterator has no parameter for its measure");
  return *node.measure_parameter;
}

[[noreturn]] void refuse_short(const operand& used, std::int64_t length, std::int64_t needed) {
  const extent* buffer = sole_buffer(used.shape);
  const std::string where = buffer != nullptr ? ", in slot " + std::to_string(buffer->slot) + "," : "";
  refuse(detail::role_name(used.role), where, " is too short: it holds ", length, " items, but ",
         used.uses == item_use::count ? "the count is " : "the call needs ", needed);
}

void check_slot(const slot_use& use, const call& whole) {
  if (use.slot >= whole.argument_count) {
    refuse("slot ", use.slot, ", ", use.meaning, ", is missing: the call has ", whole.argument_count,
           " args");
  }
  const argument given = whole.argument_in(use.slot);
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
}

}  // namespace

detail::call_sizes sizes_of(const call_contract& expected, const call& given) {
  const auto size_in = [&](const std::optional<std::size_t>& place) -> std::int64_t {
    if (!place) return 0;
    check_slot(expected.slots[*place], given);
    return given.integer_in(expected.slots[*place].slot);
  };
  return {given.count, size_in(expected.extent_slot), size_in(expected.width_slot)};
}

bound_call::bound_call(const call_contract& expected, const call& given, const detail::call_sizes& sizes)
    : expected_(expected), given_(given) {
  if (expected.check_count != nullptr) expected.check_count(given.count);
  for (const slot_use& use : expected.slots) bind_slot(use);
  if (const auto& range = expected.range)
    range->check(argument_in(range->lower).data, argument_in(range->upper).data);
  for (const operand& used : expected.operands) bind_operand(used, sizes);
  if (expected.matrices_parameter) addresses_[*expected.matrices_parameter + 1] = &matrices_;
  if (!expected.may_overlap) bordered_ = check_overlap(expected, given, buffers());
}

void bound_call::bind_operand(const operand& used, const detail::call_sizes& sizes) {
  const std::size_t first = buffer_count_;
  const std::int64_t length = measure(used.shape);
  const std::int64_t needed = items_used(used.uses, length, sizes);
  if (used.used_parameter) set_measure(*used.used_parameter, needed);
  if (length < needed) refuse_short(used, length, needed);
  for (std::size_t each = first; each < buffer_count_; ++each) {
    detail::buffer_use& use = buffers_.items[each];
    use.count = needed;
    use.role = used.role;
    use.is_for_one_item = sizes.count == 1;
    use.place = static_cast<int>(each - first);
  }
}

void bound_call::bind_slot(const slot_use& use) {
  check_slot(use, given_);
  if (!use.parameter) return;
  // A buffer's parameter is its address, which is the first member of its argument.
  addresses_[*use.parameter + 1] =
      use.is_buffer ? given_.address_of_argument(use.slot) : argument_in(use.slot).data;
}

void bound_call::copy_values() {
  for (const slot_use& use : expected_.slots) {
    if (use.is_buffer || !use.parameter) continue;
    const auto* bytes = static_cast<const std::byte*>(argument_in(use.slot).data);
    addresses_[*use.parameter + 1] = value_copies_.emplace_back(bytes, bytes + use.bytes).data();
  }
}

void bound_call::set_measure(std::size_t parameter, std::int64_t value) {
  lengths_[parameter] = value;
  addresses_[parameter + 1] = &lengths_[parameter];
}

std::int64_t bound_call::add_buffer(const extent& node) {
  const argument memory = argument_in(node.slot);
  buffer_slots_[buffer_count_] = node.slot;
  // bind_slot has checked the alignment, and can name the slot.
  buffers_.items[buffer_count_++] = {
      .memory = {.origin = memory.data, .item_bytes = node.item_bytes, .alignment = 1},
      .count = 0,
      .role = operand_role::input,
      .scalar = static_cast<int>(node.scalar)};
  return static_cast<std::int64_t>(memory.bytes) / node.item_bytes;
}

template <class Change>
void bound_call::change_buffers(std::size_t first, const Change& change) {
  for (std::size_t each = first; each < buffer_count_; ++each) change(buffers_.items[each].memory);
}

std::int64_t bound_call::measure_permutation(const extent& node) {
  const std::size_t first_of_values = buffer_count_;
  const std::int64_t values = measure(node.parts.front());
  set_measure(measure_parameter_of(node), values);
  change_buffers(first_of_values,
                 detail::leaf_change::permuted{fingerprint_of(node.parts.back(), given_), values});

  const std::size_t first_of_indices = buffer_count_;
  const std::int64_t indices = measure(node.parts.back());
  change_buffers(first_of_indices, detail::leaf_change::indices{});
  // With no values every index is out of range, so there is no item to be had.
  return values > 0 ? indices : 0;
}

// Gives room for a parameter that is made of the numbers in the node's slot.
std::byte* bound_call::add_derived(const extent& node, std::size_t bytes) {
  std::byte* const room = derived_.data() + derived_bytes_;
  derived_bytes_ += bytes;
  addresses_[measure_parameter_of(node) + 1] = room;
  return room;
}

detail::layout_view bound_call::add_index_map(const extent& layout) {
  std::byte* const map =
      add_derived(layout, sizeof(detail::layout_bounds) + layout.rank * sizeof(detail::dimension));
  auto* const dimensions = reinterpret_cast<detail::dimension*>(map + sizeof(detail::layout_bounds));

  const auto number = [&](int place) { return given_.integer_in(layout.slot, place); };
  for (int axis = 0; axis < layout.rank; ++axis) {
    new (dimensions + axis) detail::dimension{number(1 + axis), number(1 + layout.rank + axis), {}};
  }
  const auto* bounds =
      new (map) detail::layout_bounds(detail::set_up_layout(dimensions, layout.rank, number(0)));
  return {*bounds, dimensions, layout.rank};
}

std::int64_t bound_call::measure_layout(const extent& node) {
  const std::int64_t available = measure(node.parts.front());
  const detail::layout_view layout = add_index_map(node);
  const detail::layout_bounds& bounds = layout.bounds;
  if (bounds.size > 0 && (bounds.lowest < 0 || bounds.highest >= available)) {
    refuse("slot ", node.slot, " gives a layout the positions from ", bounds.lowest, " to ", bounds.highest,
           ", but its buffer holds ", available, " items");
  }
  if (expected_.matrices_parameter && node.is_transposed && matrices_.height == 0) {
    matrices_ = detail::matrices_of(layout, given_.count);
  }
  detail::buffer_use& buffer = buffers_.items[buffer_count_ - 1];
  detail::lay_out(buffer.memory, layout);
  buffer.is_vouched_for = given_.vouches_for_layouts;
  return bounds.size;
}

// Only whole runs count, since the end of one may take its items from further on.
std::int64_t bound_call::measure_shifted(const extent& node) {
  const std::int64_t distance = given_.integer_in(node.slot, 0);
  const std::int64_t period = given_.integer_in(node.slot, 1);
  if (period <= 0 || distance < -period || distance > period) {
    refuse("slot ", node.slot, " gives a shift the distance ", distance, " and the period ", period,
           ", but a period is positive and no shorter than its distance");
  }
  new (add_derived(node, sizeof(detail::shift))) detail::shift{distance, period, detail::divisor_of(period)};
  const std::size_t first = buffer_count_;
  const std::int64_t available = measure(node.parts.front());
  change_buffers(first, detail::leaf_change::permuted{fingerprint_of(node, given_), available});
  return available == unbounded ? available : available / period * period;
}

std::int64_t bound_call::measure_transform(const extent& node) {
  const std::size_t first = buffer_count_;
  const std::int64_t length = measure(node.parts.front());
  change_buffers(first, detail::leaf_change::transformed{});
  if (node.parts.size() == 1) return length;

  const std::size_t first_of_operands = buffer_count_;
  const std::int64_t operands = measure(node.parts.back());
  change_buffers(first_of_operands, detail::leaf_change::indices{});
  return std::min(length, operands);
}

// The node's length. On the way it lists the node's buffers, and sets the parameters that depend on lengths.
std::int64_t bound_call::measure(const extent& node) {
  const std::size_t first = buffer_count_;
  switch (node.kind) {
    case iterator_kind::buffer:
      return add_buffer(node);
    case iterator_kind::take: {
      const std::int64_t available = measure(node.parts.front());
      const std::int64_t taken = given_.integer_in(node.slot);
      if (taken < 0) refuse("slot ", node.slot, " gives a take the negative length ", taken);
      if (taken > available) {
        refuse("slot ", node.slot, " gives a take the length ", taken,
               ", but its base is too short: it holds ", available, " items");
      }
      return taken;
    }
    case iterator_kind::reverse: {
      const std::int64_t length = measure(node.parts.front());
      set_measure(measure_parameter_of(node), length);
      change_buffers(first, detail::leaf_change::reversed{length});
      return length;
    }
    case iterator_kind::strided: {
      const std::int64_t stride = given_.integer_in(node.slot);
      if (stride <= 0) refuse("slot ", node.slot, " gives the stride ", stride, ", which is not positive");
      const std::int64_t length = measure(node.parts.front());
      change_buffers(first, detail::leaf_change::strided{0, stride});
      return detail::divide_up(length, stride);
    }
    case iterator_kind::permutation:
      return measure_permutation(node);
    case iterator_kind::layout:
      return measure_layout(node);
    case iterator_kind::shifted:
      return measure_shifted(node);
    case iterator_kind::shuffle: {
      const std::int64_t length = given_.integer_in(node.slot);
      if (length < 0) refuse("slot ", node.slot, " gives a shuffle the negative length ", length);
      return length;
    }
    case iterator_kind::transform:
    case iterator_kind::transform_output:
      return measure_transform(node);
    case iterator_kind::cache_modified: {
      const std::int64_t length = measure(node.parts.front());
      if (node.loads_read_only) change_buffers(first, detail::leaf_change::promised_constant{});
      return length;
    }
    default: {
      std::int64_t shortest = unbounded;
      for (const extent& part : node.parts) shortest = std::min(shortest, measure(part));
      return shortest;
    }
  }
}

}  // namespace lanefold::runtime
