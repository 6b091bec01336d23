// Which types are numbers, and their common type. The rules work on descriptions of types, so that the
// run-time compiler applies the very same ones.
#pragma once

#include <lanefold/core/integers.hpp>
#include <lanefold/core/traits.hpp>
#include <lanefold/items/complex.hpp>
#include <lanefold/items/narrow_float.hpp>

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier): CUDA's name

namespace lanefold::detail {

// In order of generality.
enum class number_kind { none, boolean, signed_integer, unsigned_integer, float16, bfloat16, real, complex };

struct number {
  number_kind kind = number_kind::none;
  int bytes = 0;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool exists() const { return kind != number_kind::none; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool is_integer() const {
    return exists() && kind <= number_kind::unsigned_integer;
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool is_narrow_float() const {
    return kind == number_kind::float16 || kind == number_kind::bfloat16;
  }
  LANEFOLD_HOST_DEVICE constexpr bool operator==(const number& other) const {
    return kind == other.kind && bytes == other.bytes;
  }
};

// C++'s usual arithmetic conversions, extended to 16-bit floats and complex numbers.
LANEFOLD_HOST_DEVICE constexpr number common_number(number a, number b) {
  if (a == b) return a;
  const number general = a.kind > b.kind ? a : b;
  const number other = a.kind > b.kind ? b : a;
  if (general.is_integer()) {
    if (larger(a.bytes, b.bytes) < 4) return {number_kind::signed_integer, 4};
    return general.bytes >= other.bytes ? general : other;
  }
  if (other.is_integer()) return general;
  if (general.is_narrow_float()) return {number_kind::real, 4};
  const bool gains_imaginary_part = general.kind == number_kind::complex && other.kind != general.kind;
  return {general.kind, larger(general.bytes, other.bytes * (gains_imaginary_part ? 2 : 1))};
}

// How many binary digits the type holds, in each part of a complex number. A sign is none.
LANEFOLD_HOST_DEVICE constexpr int digits_of(number type) {
  if (type.kind == number_kind::boolean) return 1;
  if (type.is_integer()) return 8 * type.bytes - (type.kind == number_kind::signed_integer ? 1 : 0);
  if (type.is_narrow_float()) return type.kind == number_kind::float16 ? 11 : 8;
  const int bytes = type.kind == number_kind::complex ? type.bytes / 2 : type.bytes;
  if (bytes > 8) return 64;
  return bytes == 4 ? 24 : 53;
}

LANEFOLD_HOST_DEVICE constexpr bool holds_every(number to, number from) {
  if (to == from) return true;
  if (to.is_integer() && !from.is_integer()) return false;
  if (to.is_integer() && from.kind == number_kind::signed_integer && to.kind != from.kind) return false;
  if (from.kind == number_kind::complex && to.kind != from.kind) return false;
  if (from.is_narrow_float() && to.is_narrow_float()) return false;
  return digits_of(to) >= digits_of(from);
}

// The accumulator of a scan or reduce over numbers, where none is given or declared. `init`, `output` and
// `total` need not exist. `widens` holds for the built-in operators that do arithmetic.
LANEFOLD_HOST_DEVICE constexpr number accumulator_number(number input, number init, number output,
                                                         number total, bool widens) {
  number result = input.exists() ? input : init;
  if (!result.exists()) return result;
  if (init.exists()) result = common_number(result, init);
  if (!widens) return result;
  if (output.exists()) result = common_number(result, output);
  if (total.exists()) result = common_number(result, total);
  return result.is_narrow_float() ? number{number_kind::real, 4} : result;
}

template <class T>
concept fundamental_number = !__is_class(T) && !__is_union(T) && !__is_enum(T) && requires(T x) { x * x; };

// std::complex, cuda::std::complex, thrust::complex and our own.
template <class T>
concept complex_number = requires(const T& z) {
  z.real();
  z.imag();
  requires is_one_of<typename T::value_type, float, double>;
  requires sizeof(T) == 2 * sizeof(typename T::value_type);
};

template <class T>
LANEFOLD_HOST_DEVICE constexpr number number_of() {
  if constexpr (is_same<T, bool>) {
    return {number_kind::boolean, 1};
  } else if constexpr (fundamental_number<T>) {
    if constexpr (requires(T x) { x % x; }) {
      return {T(-1) < T(1) ? number_kind::signed_integer : number_kind::unsigned_integer, sizeof(T)};
    } else {
      return {number_kind::real, sizeof(T)};
    }
  } else if constexpr (is_one_of<T, float16, ::__half>) {
    return {number_kind::float16, 2};
  } else if constexpr (is_one_of<T, bfloat16, ::__nv_bfloat16>) {
    return {number_kind::bfloat16, 2};
  } else if constexpr (complex_number<T>) {
    return {number_kind::complex, sizeof(T)};
  } else {
    return {};
  }
}

template <class T>
inline constexpr bool is_number = number_of<T>().exists();
template <class T>
inline constexpr bool is_integer = number_of<T>().is_integer();
template <class T>
inline constexpr bool is_signed_integer = number_of<T>().kind == number_kind::signed_integer;
template <class T>
inline constexpr bool is_narrow_float = number_of<T>().is_narrow_float();

template <class T>
concept real_float = is_narrow_float<T> || is_one_of<T, float, double>;

template <number_kind Kind, int Bytes, class First, class... Rest>
LANEFOLD_HOST_DEVICE constexpr auto first_described_by() {
  if constexpr (number_of<First>() == number{Kind, Bytes}) {
    return type_tag<First>{};
  } else {
    return first_described_by<Kind, Bytes, Rest...>();
  }
}

// The type of a common number: one of those that it came from, else the one that the rules promote to.
template <number_kind Kind, int Bytes, class... Sources>
using number_type = typename decltype(first_described_by<Kind, Bytes, Sources..., int, float, double,
                                                         complex<double>>())::type;

template <class A, class B = A>
struct common {
  static constexpr number description = common_number(number_of<A>(), number_of<B>());
  using type = number_type<description.kind, description.bytes, A, B>;
};

}  // namespace lanefold::detail
