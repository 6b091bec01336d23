// The refusal of an arg-sort whose indices its output cannot hold. It stores every index up to its count, so
// that is known before it starts.
#pragma once

#include <lanefold/error.hpp>
#include <lanefold/items/numbers.hpp>

namespace lanefold::detail {

// The type holds every count below two to this power.
constexpr int exact_bits(number type) {
  constexpr int bits_of_float = 24;
  constexpr int bits_of_double = 53;
  switch (type.kind) {
    case number_kind::boolean:
      return 1;
    case number_kind::signed_integer:
      return 8 * type.bytes - 1;
    case number_kind::unsigned_integer:
      return 8 * type.bytes;
    case number_kind::float16:
      return 11;
    case number_kind::bfloat16:
      return 8;
    case number_kind::real:
      return type.bytes == sizeof(float) ? bits_of_float : bits_of_double;
    case number_kind::complex:
      return type.bytes == sizeof(complex<float>) ? bits_of_float : bits_of_double;
    default:
      return 64;
  }
}

inline void check_indices_fit(number stored, int64 count) {
  const int bits = exact_bits(stored);
  if (bits >= 63 || count <= int64{1} << bits) return;
  refuse({"the indices of ", count, " items do not fit the output's type, which holds those of ",
          int64{1} << bits});
}

}  // namespace lanefold::detail
