// Everything that one reduce reads and writes.
#pragma once

#include <lanefold/algorithms/init.hpp>
#include <lanefold/simt/packet_length.hpp>

namespace lanefold::detail {

// A packet's items are folded together first, so its length shapes the bracketing. It may follow the
// input only if the operator is exact; otherwise other iterators over the same values would give other bits.
LANEFOLD_HOST_DEVICE constexpr int reduce_packet_length(int accumulator_bytes, int input_length, bool exact) {
  if (exact) return input_length;
  // Longer than a scan's, because the input is often narrower than the accumulator.
  int length = 1;
  if (accumulator_bytes <= 32) length = 2;
  if (accumulator_bytes <= 16) length = 4;
  if (accumulator_bytes <= 4) length = 8;
  return larger(length, packet_length_of(accumulator_bytes));
}

template <class Accumulator, int PacketLength, class In, class Out, class Op, class Init>
struct reduce_job {
  using accumulator = Accumulator;
  static constexpr int packet_length = PacketLength;

  In in;
  Out out;
  Op op;
  Init init;
};

}  // namespace lanefold::detail
