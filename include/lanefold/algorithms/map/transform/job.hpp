// Everything that one transform reads and writes.
#pragma once

#include <lanefold/core/integers.hpp>

namespace lanefold::detail {

LANEFOLD_HOST_DEVICE constexpr int transform_packet_length(int inputs_length, int output_length) {
  return smaller(inputs_length, output_length);
}

// Finding a packet in a layout delays its load, and a broadcast one brings nothing new from memory. So where
// registers allow, a thread that reads a layout has two packets in flight.
LANEFOLD_HOST_DEVICE constexpr int layout_packets_in_flight(int packet_bytes) {
  return packet_bytes <= 48 ? 2 : 1;
}

// `inputs` yields a tuple of the op's arguments: it is a zip, or with no inputs a constant tuple<>.
template <int PacketLength, class Inputs, class Out, class Op>
struct transform_job {
  static constexpr int packet_length = PacketLength;

  Inputs inputs;
  Out out;
  Op op;
};

}  // namespace lanefold::detail
