// What consecutive items pass on to later ones when segments end among them. Stretches join associatively,
// so the block scan and the look-back tree serve them as they serve plain totals.
#pragma once

#include <lanefold/core/integers.hpp>
#include <lanefold/core/partial.hpp>

namespace lanefold::detail {

LANEFOLD_HOST_DEVICE constexpr int stretch_bytes(int accumulator_bytes) {
  return round_up(accumulator_bytes, 8) + 8;
}

template <class T>
class stretch {
 public:
  // `open` is the fold of the segment that goes on after the stretch, as far as the stretch holds it.
  LANEFOLD_DEVICE stretch(const partial<T>& open, int64 ends)
      : open_bits_(to_raw(open.value)), has_open_(open.exists), ends_(static_cast<uint64>(ends)) {
    static_assert(sizeof(stretch) == stretch_bytes(sizeof(T)));
  }

  [[nodiscard]] LANEFOLD_DEVICE partial<T> open() const { return {from_raw<T>(open_bits_), has_open_ != 0}; }
  [[nodiscard]] LANEFOLD_DEVICE int64 ends() const { return static_cast<int64>(ends_); }

 private:
  raw<sizeof(T)> open_bits_;  // As bytes, so that a schedule knows the size without T's alignment.
  uint64 has_open_ : 1;
  uint64 ends_ : 63;
};

template <class Combine>
struct join_stretches {
  const Combine& combine;

  template <class T>
  LANEFOLD_DEVICE stretch<T> operator()(const stretch<T>& left, const stretch<T>& right) const {
    const partial<T> open = right.ends() > 0 ? right.open() : combine.join(left.open(), right.open());
    return {open, left.ends() + right.ends()};
  }
};

}  // namespace lanefold::detail
