// Finds the bits in which some keys differ. The others need no pass.
#pragma once

#include <lanefold/collectives/fold.hpp>

namespace lanefold::detail {

template <class Word>
struct seen_bits {
  Word ones = 0;
  Word zeros = 0;

  LANEFOLD_DEVICE void add(Word word) {
    ones |= word;
    zeros |= ~word;
  }

  [[nodiscard]] LANEFOLD_DEVICE Word varying() const { return ones & zeros; }

  // Every thread must call it, and `memory` is in use until the next barrier.
  [[nodiscard]] LANEFOLD_DEVICE seen_bits of_block(uint8* memory) const {
    const auto join = [](seen_bits a, seen_bits b) { return seen_bits{a.ones | b.ones, a.zeros | b.zeros}; };
    return scan_all_threads(*this, join, memory).total;
  }
};

}  // namespace lanefold::detail
