// Everything that one reduce reads and writes.
#pragma once

#include <lanefold/algorithms/fold/init.hpp>
#include <lanefold/iterators/access.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// A packet's items are folded together first, so its length shapes the bracketing. It may follow the
// input only if the operator is exact; otherwise other iterators over the same values would give other bits.
LANEFOLD_HOST_DEVICE constexpr int reduce_packet_length(int accumulator_bytes, int input_length, bool exact) {
  if (exact) return input_length;
  // Packets are longer than a scan's, because the input is often narrower than the accumulator.
  int length = 1;
  if (accumulator_bytes <= 32) length = 2;
  if (accumulator_bytes <= 16) length = 4;
  if (accumulator_bytes <= 4) length = 8;
  return larger(length, packet_length_of(accumulator_bytes));
}

// A reduce that does not widen its items waits for memory. Left alone, the compiler saves registers there by
// making its loads wait for one another. Packets of the narrowest items do better without a limit.
LANEFOLD_HOST_DEVICE constexpr int reduce_resident_blocks(int accumulator_bytes, int input_bytes) {
  if (accumulator_bytes <= 2 || accumulator_bytes > smaller(input_bytes, 32)) return 0;
  return accumulator_bytes <= 8 ? 4 : 3;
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

template <class T, int Length, class In, class... Parts>
inline constexpr int least_resident_blocks<reduce_job<T, Length, In, Parts...>> =
    reduce_resident_blocks(sizeof(T), access::packets<In>().leaf_bytes);

}  // namespace lanefold::detail
