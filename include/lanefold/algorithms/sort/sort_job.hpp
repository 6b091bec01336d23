// What the sorts have in common: keys and values that ping-pong between the output and scratch.
#pragma once

#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

// Passes ping-pong between the primary and alternate buffers. The alternate one is in scratch, unless the
// input may be overwritten. The primary one is the output if that can be read back, and else is in scratch
// too.
enum class sort_place : uint8 { input, alternate, primary, output };

LANEFOLD_HOST_DEVICE sort_place place_after(sort_place place) {
  return place == sort_place::alternate ? sort_place::primary : sort_place::alternate;
}

// The keys of a sort, or its values. If OutHoldsItems, they can be read back from `out` unchanged. An input
// that is a mutable pointer may be overwritten. Then both outputs hold their items, and both inputs are such.
template <bool OutHoldsItems, class In, class Out>
struct sort_operands {
  using item = value_of<In>;
  static constexpr bool out_holds_items = OutHoldsItems;
  static constexpr int item_bytes = sizeof(item);
  static constexpr bool overwrites_input = is_same<In, item*>;
  static constexpr int scratch_buffers = (overwrites_input ? 0 : 1) + (OutHoldsItems ? 0 : 1);
  static constexpr sort_place first_place = overwrites_input ? sort_place::alternate : sort_place::input;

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

// Each buffer in scratch has this alignment, which suits every item.
inline constexpr int buffer_alignment = 256;

}  // namespace lanefold::detail
