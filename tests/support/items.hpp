// Items and operators whose results show any operand that is swapped, lost, repeated or made up.
#pragma once

#include <cstdint>
#include <ostream>
#include <vector>

#include <lanefold/core/config.hpp>

#include "support/oracle.hpp"

namespace lanefold::test {

// A hash, so that any item of any test can be made from its index alone.
LANEFOLD_HOST_DEVICE constexpr std::uint64_t scramble(std::uint64_t seed) {
  constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
  std::uint64_t bits = (seed + 1) * golden_ratio;
  bits = (bits ^ bits >> 29) * golden_ratio;
  return bits ^ bits >> 32;
}

template <class Integer>
std::vector<Integer> random_integers(std::int64_t count, std::uint64_t seed = 0) {
  return tabulate(count,
                  [=](std::int64_t index) { return static_cast<Integer>(scramble(scramble(seed) + index)); });
}

// The map x -> scale * x + shift. It wraps, so composing maps is exactly associative.
struct affine {
  std::uint32_t scale;
  std::uint32_t shift;

  friend bool operator==(const affine&, const affine&) = default;
  friend std::ostream& operator<<(std::ostream& out, const affine& map) {
    return out << map.scale << " x + " << map.shift;
  }
};

// The left map, then the right.
struct compose {
  LANEFOLD_HOST_DEVICE affine operator()(affine left, affine right) const {
    return {left.scale * right.scale, right.scale * left.shift + right.shift};
  }
};

// Odd scales can be undone, so no map hides those before it.
inline std::vector<affine> random_maps(std::int64_t count, std::uint64_t seed = 0) {
  return tabulate(count, [=](std::int64_t index) {
    const std::uint64_t bits = scramble(scramble(seed) + index);
    return affine{static_cast<std::uint32_t>(bits) | 1, static_cast<std::uint32_t>(bits >> 32)};
  });
}

struct interval {
  int begin;
  int end;

  friend bool operator==(const interval&, const interval&) = default;
  friend std::ostream& operator<<(std::ostream& out, const interval& range) {
    return out << '[' << range.begin << ", " << range.end << ')';
  }
};

// Joins neighbours. Any other operands raise the flag, even where the result is thrown away.
struct join {
  int* was_misused;

  LANEFOLD_HOST_DEVICE interval operator()(interval left, interval right) const {
    if (left.begin >= left.end || left.end != right.begin || right.begin >= right.end) *was_misused = 1;
    return {left.begin, right.end};
  }
};

inline std::vector<interval> unit_intervals(std::int64_t count) {
  return tabulate(count, [](std::int64_t index) {
    return interval{static_cast<int>(index), static_cast<int>(index) + 1};
  });
}

}  // namespace lanefold::test
