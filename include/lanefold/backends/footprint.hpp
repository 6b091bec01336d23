// The bytes that a call touches in one buffer, and whether two such sets have a byte in common.
#pragma once

#include <lanefold/core/integers.hpp>

namespace lanefold::detail {

// Evenly spaced runs of bytes, with gaps between them.
struct footprint {
  uint64 begin = 0;
  uint64 run_bytes = 0;
  uint64 runs = 1;
  uint64 step = 0;  // Zero for a single run.

  [[nodiscard]] uint64 end() const { return begin + (runs - 1) * step + run_bytes; }
};

// The footprint of `count` items at first, first + step, ... A step wraps around to go backwards.
inline footprint footprint_of(uint64 first, uint64 step, int64 count, uint64 bytes) {
  if (count <= 0) return {first};
  const auto items = static_cast<uint64>(count);
  const bool is_backward = static_cast<int64>(step) < 0;
  const uint64 distance = is_backward ? -step : step;
  const uint64 reach = (items - 1) * distance;
  const uint64 begin = is_backward ? first - reach : first;
  if (items == 1 || distance <= bytes) return {begin, reach + bytes};
  return {begin, bytes, items, distance};
}

// The first of the runs that ends after `address`.
inline uint64 first_run_past(const footprint& runs, uint64 address) {
  if (address < runs.begin + runs.run_bytes) return 0;
  return runs.step == 0 ? 1 : (address - runs.begin - runs.run_bytes) / runs.step + 1;
}

inline bool meets_bytes(const footprint& runs, uint64 begin, uint64 end) {
  const uint64 run = first_run_past(runs, begin);
  return run < runs.runs && runs.begin + run * runs.step < end;
}

// Tries the sparser one's runs in turn, until they lie against the other's as the first did. So equal steps
// take one try, and no steps take more than the square root of the bytes that are spanned.
[[gnu::noinline]] inline bool runs_meet(const footprint& sparser, const footprint& denser) {
  if (denser.step == 0) return meets_bytes(sparser, denser.begin, denser.end());
  const uint64 first = first_run_past(sparser, denser.begin);
  for (uint64 run = first; run < sparser.runs; ++run) {
    const uint64 begin = sparser.begin + run * sparser.step;
    const bool repeats = run > first && (run - first) * sparser.step % denser.step == 0;
    if (repeats || begin >= denser.end()) return false;
    if (meets_bytes(denser, begin, begin + sparser.run_bytes)) return true;
  }
  return false;
}

inline bool meet(const footprint& a, const footprint& b) {
  if (a.run_bytes == 0 || b.run_bytes == 0 || a.begin >= b.end() || b.begin >= a.end()) return false;
  return a.step >= b.step ? runs_meet(a, b) : runs_meet(b, a);
}

}  // namespace lanefold::detail
