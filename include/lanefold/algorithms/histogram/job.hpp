// Everything that one histogram reads and writes.
//
// Samples are first tallied in privatized slots, which each block has to itself. A slot is a bin, except that
// one-byte samples have a slot for each value, so that only 256 of them need their bin worked out.
#pragma once

#include <lanefold/algorithms/histogram/binning.hpp>

namespace lanefold::detail {

template <class Bins, class In, class Out>
struct histogram_job {
  Bins bins;
  In in;
  Out out;
};

LANEFOLD_HOST_DEVICE constexpr int slot_count(int sample_bytes, int64 bin_count) {
  return sample_bytes == 1 ? 256 : static_cast<int>(bin_count);
}

template <class Binning, class Sample>
LANEFOLD_HOST_DEVICE int slot_of(const Binning& binning, const Sample& sample) {
  if constexpr (sizeof(Sample) == 1) {
    return detail::bit_cast<uint8>(sample);
  } else {
    return binning(sample);
  }
}

template <class Sample, class Binning>
LANEFOLD_HOST_DEVICE int bin_of_slot(const Binning& binning, int slot) {
  if constexpr (sizeof(Sample) == 1) {
    return binning(detail::bit_cast<Sample>(static_cast<uint8>(slot)));
  } else {
    return slot;
  }
}

// A block keeps at most this many 32-bit tallies, which fit every GPU's shared memory without opting in.
inline constexpr int max_tallies = 12 << 10;

// How many copies of each slot a GPU's block keeps, to make bank conflicts rare. It is zero if the slots do
// not fit.
LANEFOLD_HOST_DEVICE constexpr int slot_copies(int slots) {
  int copies = 32;
  while (copies > 1 && slots > max_tallies * 2 / 3 / copies) copies /= 2;
  return slots <= max_tallies ? copies : 0;
}

// Whether atomics can count in the output itself. Any other output is written from counters in scratch.
template <class Out>
inline constexpr bool counts_in_place = false;
template <class Counter>
inline constexpr bool counts_in_place<Counter*> =
    is_integer<Counter> && (sizeof(Counter) == 4 || sizeof(Counter) == 8);

enum histogram_step : int { clear_step, tally_step, write_step };

}  // namespace lanefold::detail
