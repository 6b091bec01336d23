// An output for counts or indices, which reports one that its items cannot hold instead of wrapping it.
#pragma once

#include <lanefold/iterators/transform_output.hpp>

namespace lanefold::detail {

template <class To>
struct cast_exactly {
  static constexpr int exact_bits = smaller(digits_of(number_of<To>()), 62);

  LANEFOLD_HOST_DEVICE To operator()(int64 number) const { return exact_cast<To>(number); }
};

template <class T>
inline constexpr bool holds_every_count = !is_number<T> || (is_integer<T> && sizeof(T) >= sizeof(int64));

LANEFOLD_CALLS_USER_CODE
template <class Out>
LANEFOLD_HOST_DEVICE auto exact_output(const Out& out) {
  using stored = value_of<Out>;
  if constexpr (is_same<stored, void>) {
    return out;
  } else if constexpr (holds_every_count<stored>) {
    return out;
  } else {
    return transform_output_iterator<Out, cast_exactly<stored>>(out, {});
  }
}

// Calls write(out), but leaves an exact output's check out where no number up to `most` can fail it. Its
// branch would slow a kernel's inner loop.
template <class Out, class Write>
LANEFOLD_DEVICE void with_needed_check(const Out& out, int64 /*most*/, const Write& write) {
  write(out);
}

template <class Out, class Cast, class Write>
  requires(Cast::exact_bits > 0)
LANEFOLD_DEVICE void with_needed_check(const transform_output_iterator<Out, Cast>& out, int64 most,
                                       const Write& write) {
  if (most < int64{1} << Cast::exact_bits) return write(access::base_of(out));
  write(out);
}

}  // namespace lanefold::detail
