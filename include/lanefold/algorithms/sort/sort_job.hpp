// What the sorts have in common: keys and values that ping-pong between the output and scratch.
#pragma once

#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

// The keys of a sort, or its values. If OutHoldsItems, they can be read back from `out` unchanged.
template <bool OutHoldsItems, class In, class Out>
struct sort_operands {
  using item = value_of<In>;
  static constexpr bool out_holds_items = OutHoldsItems;
  static constexpr int item_bytes = sizeof(item);
  static constexpr int scratch_buffers = OutHoldsItems ? 1 : 2;

  In in;
  Out out;
};

struct no_values {
  static constexpr int item_bytes = 0;
  static constexpr int scratch_buffers = 0;
};

template <class Values>
inline constexpr bool has_values = !is_same<Values, no_values>;

// An unsegmented sort has this in place of segments.
struct whole_input {};

// Passes ping-pong between the primary and alternate buffers. The alternate one is in scratch. The primary
// one is the output if that can be read back, and else is in scratch too.
enum class sort_place : uint8 { input, alternate, primary, output };

LANEFOLD_HOST_DEVICE sort_place place_after(sort_place place) {
  return place == sort_place::alternate ? sort_place::primary : sort_place::alternate;
}

// Each buffer in scratch has this alignment, which suits every item.
inline constexpr int buffer_alignment = 256;

}  // namespace lanefold::detail
