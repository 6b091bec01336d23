// Run lengths that are summed in 32 bits, of which a tile holds twice as many.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>

namespace lanefold::detail {

// A sum saturates instead of wrapping, so this value also stands for every greater length.
inline constexpr uint32 saturated_length = ~uint32{0};

struct add_narrow_lengths {
  LANEFOLD_HOST_DEVICE uint32 operator()(uint32 a, uint32 b) const {
    return a + smaller(b, saturated_length - a);
  }
};

template <class To>
struct cast_narrow_length {
  static constexpr int exact_bits = cast_exactly<To>::exact_bits;

  LANEFOLD_HOST_DEVICE To operator()(uint32 length) const {
    return exact_cast<To>(length == saturated_length ? int64{length} + 1 : int64{length});
  }
};

template <class Length>
LANEFOLD_HOST_DEVICE auto narrow_length_output(Length* out) {
  return transform_output_iterator<Length*, cast_narrow_length<Length>>(out, {});
}

}  // namespace lanefold::detail
