// A warp packs its staged tile in rounds. In each, a lane holds some consecutive items in registers.
#pragma once

#include <lanefold/core/integers.hpp>

namespace lanefold::detail {

// How many items that is, where the widest of the arrays has `item_bytes`. An odd number of accesses avoids
// bank conflicts, and a word has a bit for each item.
LANEFOLD_HOST_DEVICE constexpr int round_length(int item_bytes) {
  if (item_bytes == 1) return 28;
  if (item_bytes <= 4) return 12;
  if (item_bytes <= 8) return 6;
  return item_bytes <= 16 ? 3 : 1;
}

}  // namespace lanefold::detail
