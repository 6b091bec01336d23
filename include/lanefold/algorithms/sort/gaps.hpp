// Offsets between which every second segment is a gap, whose items a sort leaves as they are.
#pragma once

#include <lanefold/algorithms/fold/segmented/job.hpp>

namespace lanefold::detail {

class gapped_offsets : public iterator_facade<gapped_offsets, int64, int64> {
 public:
  LANEFOLD_HOST_DEVICE explicit gapped_offsets(const int64* offsets = nullptr) : offsets_(offsets) {}

  LANEFOLD_HOST_DEVICE int64 operator[](int64 index) const { return offsets_[index]; }

 private:
  const int64* offsets_;
};

using gapped_segments = offset_segments<gapped_offsets>;

template <class Borders>
inline constexpr bool has_gaps = false;
template <class Side>
inline constexpr bool has_gaps<offset_borders<Side, gapped_offsets>> = true;

template <class Borders>
LANEFOLD_HOST_DEVICE bool is_gap(const Borders& /*borders*/, int64 segment) {
  return has_gaps<Borders> && segment % 2 == 1;
}

}  // namespace lanefold::detail
