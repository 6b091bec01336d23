// A summary is the carry-out of consecutive items among which segments may end. Summaries join associatively,
// so the block scan and the look-back tree serve them as they serve plain totals.
#pragma once

#include <lanefold/core/integers.hpp>
#include <lanefold/core/partial.hpp>

namespace lanefold::detail {

LANEFOLD_HOST_DEVICE constexpr int max_summary_bytes(int accumulator_bytes) {
  return round_up(accumulator_bytes, 4) + 8;
}

// Unless it CountsEnds, a summary knows only whether any segment ends. It is all whole words, since the
// compiler would follow padding or bit-fields byte by byte.
template <class T, bool CountsEnds>
class segment_summary {
  using marks = conditional<CountsEnds, uint64, uint32>;

 public:
  // `open` is the fold of the items after the last end, whose segment goes on.
  LANEFOLD_DEVICE segment_summary(const partial<T>& open, marks ends)
      : open_(to_raw(open.value)),
        marks_(to_raw(2 * (CountsEnds ? ends : smaller<marks>(ends, 1)) + open.exists)) {
    static_assert(sizeof(segment_summary) <= max_summary_bytes(sizeof(T)));
  }

  [[nodiscard]] LANEFOLD_DEVICE partial<T> open() const {
    return {from_raw<T>(open_), marks_.words[0] % 2 != 0};
  }
  [[nodiscard]] LANEFOLD_DEVICE marks ends() const { return from_raw<marks>(marks_) / 2; }

 private:
  raw<sizeof(T)> open_;
  raw<sizeof(marks)> marks_;
};

template <class Combine>
struct join_summaries {
  const Combine& combine;

  template <class Summary>
  LANEFOLD_DEVICE Summary operator()(const Summary& left, const Summary& right) const {
    return {right.ends() > 0 ? right.open() : combine.join(left.open(), right.open()),
            left.ends() + right.ends()};
  }
};

}  // namespace lanefold::detail
