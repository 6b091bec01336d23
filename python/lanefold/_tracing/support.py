"""C++ for the operations that mean something else, or nothing, in C++ itself."""

from __future__ import annotations

import re

from .array_support import ARRAY_FUNCTIONS
from .atomic_support import ATOMIC_FUNCTIONS

# Each one comes after those that it calls.
_FUNCTIONS = {
    "py_floor_divide_integers": """
template <class T> T py_floor_divide_integers(T a, T b) {
  if (b == 0) return 0;
  if (T(-1) < T(0) && b == T(-1)) return T(0 - uint64_t(a));
  return T(a / b - (a % b != 0 && (a < T(1)) != (b < T(1))));
}""",
    "py_fmod_integers": """
template <class T> T py_fmod_integers(T a, T b) {
  return b == 0 || (T(-1) < T(0) && b == T(-1)) ? T(0) : T(a % b);
}""",
    "py_modulo_integers": """
template <class T> T py_modulo_integers(T a, T b) {
  const T rest = py_fmod_integers(a, b);
  return rest != 0 && (rest < T(1)) != (b < T(1)) ? T(rest + b) : rest;
}""",
    "py_floor_divide_floats": """
template <class T> T py_floor_divide_floats(T a, T b) {
  if (b == 0) return a / b;
  const T rest = ::fmod(a, b);
  T quotient = (a - rest) / b;
  if (rest != 0 && (rest < 0) != (b < 0)) quotient -= 1;
  if (quotient == 0) return ::copysign(T(0), a / b);
  const T whole = ::floor(quotient);
  return quotient - whole > T(0.5) ? whole + 1 : whole;
}""",
    "py_modulo_floats": """
template <class T> T py_modulo_floats(T a, T b) {
  const T rest = ::fmod(a, b);
  if (rest == 0) return ::copysign(T(0), b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}""",
    "py_power": """
template <class T> T py_power(T base, T exponent) {
  if (exponent != 0 && exponent < T(1) && base != T(1) && base != T(-1)) return 0;
  uint64_t product = 1, factor = uint64_t(base);
  for (uint64_t bits = uint64_t(exponent); bits != 0; bits >>= 1, factor *= factor) {
    if (bits & 1) product *= factor;
  }
  return T(product);
}""",
    "py_shift_left": """
template <class T> T py_shift_left(T a, T count) {
  return uint64_t(count) < 8 * sizeof(T) ? T(uint64_t(a) << count) : T(0);
}""",
    "py_shift_right": """
template <class T> T py_shift_right(T a, T count) {
  return uint64_t(count) < 8 * sizeof(T) ? T(a >> count) : T(a != 0 && a < T(1) ? -1 : 0);
}""",
    "py_gcd": """
inline uint64_t py_gcd(uint64_t a, uint64_t b) {
  while (b != 0) {
    const uint64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}""",
    "py_bit_count": """
inline int py_bit_count(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}""",
    "py_logaddexp": """
template <class T> T py_logaddexp(T a, T b) {
  const T distance = a == b ? T(0) : ::fabs(a - b);
  return (a > b ? a : b) + ::log1p(::exp(-distance));
}""",
    "py_nearest": """
inline double py_nearest(double rounded, double error) {
  // What seems to be a tie is none if the exact number lies to one side.
  const bool seems_tied = rounded - ::floor(rounded) == 0.5 && error != 0;
  return !seems_tied ? ::rint(rounded) : error > 0 ? ::ceil(rounded) : ::floor(rounded);
}""",
    "py_round_to_digits": """
inline double py_round_to_digits(double x, double scale) {
#ifdef __CUDA_ARCH__
  const double scaled = __dmul_rn(x, scale);  // It must not be fused with what follows.
#else
  const double scaled = x * scale;
#endif
  return ::fabs(scaled) < 0x1p53 ? py_nearest(scaled, ::fma(x, scale, -scaled)) / scale : x;
}""",
    "py_round_to_tens": """
inline double py_round_to_tens(double x, double unit) {
  const double scaled = x / unit;
  return ::fabs(scaled) < 0x1p53 ? py_nearest(scaled, ::fma(-scaled, unit, x)) * unit : x;
}""",
    "py_sigmoid": """
template <class T> T py_sigmoid(T x) {
  // The power is at most one, so nothing overflows and a small result keeps its digits.
  const T power = ::exp(-::fabs(x));
  return (x < 0 ? power : T(1)) / (1 + power);
}""",
    "py_digamma": """
template <class T> T py_digamma(T x) {
  constexpr T pi = T(3.141592653589793);
  T sum = 0;
  if (x < 0) {
    const T fraction = x - ::rint(x);
    if (fraction == 0) return fraction / fraction;
    sum = -pi / ::tan(pi * fraction);
    x = 1 - x;
  }
  // The asymptotic series has all of a double's digits from here on.
  for (; x < 16; x += 1) sum -= 1 / x;
  const T r = 1 / (x * x);
  const T series = r * (T(1) / 12 - r * (T(1) / 120 - r * (T(1) / 252 - r * (T(1) / 240 - r / 132))));
  return sum + ::log(x) - T(0.5) / x - series;
}""",
    "py_constant": """
template <class T> T py_constant(T x) { return x; }""",
    "py_truth": """
inline bool py_truth(const bool& value) { return *reinterpret_cast<const unsigned char*>(&value) != 0; }""",
    "py_load": """
template <class T> T py_load(const T* items, int64_t offset, bool in_range) {
  return in_range ? items[offset] : T{};
}
inline bool py_load(const bool* items, int64_t offset, bool in_range) {
  return in_range && py_truth(items[offset]);
}""",
    "py_call_if": """
template <class Call> auto py_call_if(bool is_reached, Call call) {
  decltype(call()) result{};
  if (is_reached) result = call();
  return result;
}""",
    "py_built": """
template <class Fill> class py_builder {
 public:
  explicit py_builder(Fill fill) : fill_(fill) {}
  template <class Item> operator Item() const {
    lanefold::detail::plain<Item> item{};
    fill_(item);
    return item;
  }

 private:
  Fill fill_;
};
template <class Fill> py_builder<Fill> py_built(Fill fill) { return py_builder<Fill>(fill); }""",
    "py_from_start": """
inline int64_t py_from_start(int64_t index, int64_t length) { return index < 0 ? index + length : index; }""",
    "py_is_outside": """
inline bool py_is_outside(int64_t index, int64_t length) {
  return uint64_t(py_from_start(index, length)) >= uint64_t(length);
}""",
    "py_range_length": """
inline int64_t py_range_length(int64_t start, int64_t stop, int64_t step) {
  if (step == 0 || (step > 0 ? start >= stop : start <= stop)) return 0;
  const uint64_t distance = step > 0 ? uint64_t(stop) - uint64_t(start) : uint64_t(start) - uint64_t(stop);
  const uint64_t count = (distance - 1) / (step > 0 ? uint64_t(step) : 0 - uint64_t(step)) + 1;
  // No loop gets to the end of a longer one.
  return int64_t(count >> 63 ? ~uint64_t(0) >> 1 : count);
}""",
    "py_slice_bound": """
inline int64_t py_slice_bound(int64_t index, int64_t length, int64_t lowest) {
  const int64_t position = py_from_start(index, length);
  return position < 0 ? lowest : position < length ? position : length + lowest;
}""",
    "py_fits": """
template <class To, class From> bool py_fits(From value) {
  constexpr bool is_signed = To(-1) < To(0);
  constexpr From half = From(uint64_t(1) << (8 * sizeof(To) - 1));
  // Below the wider types, the next integer rounds to the lowest one.
  if (is_signed) return value < half && (value > -half - 1 || value == -half);
  return value < 2 * half && value > From(-1);
}""",
    "py_truncate": """
template <class To, class From> To py_truncate(From value) {
  return py_fits<To>(value) ? To(value) : To(0);
}""",
    "py_lost_in_rounding": """
inline int64_t py_lost_in_rounding(int64_t value) {
  const double rounded = double(value);
  return int64_t(uint64_t(value) - (rounded < 0 ? uint64_t(int64_t(rounded)) : uint64_t(rounded)));
}""",
    "py_sum_overflows": """
inline bool py_sum_overflows(int64_t a, int64_t b) {
  const int64_t sum = int64_t(uint64_t(a) + uint64_t(b));
  return ((a ^ sum) & (b ^ sum)) < 0;
}""",
    "py_difference_overflows": """
inline bool py_difference_overflows(int64_t a, int64_t b) {
  const int64_t difference = int64_t(uint64_t(a) - uint64_t(b));
  return ((a ^ b) & (a ^ difference)) < 0;
}""",
    "py_product_overflows": """
inline bool py_product_overflows(int64_t a, int64_t b) {
#ifdef __CUDA_ARCH__
  return __mul64hi(a, b) != (int64_t(uint64_t(a) * uint64_t(b)) >> 63);
#else
  int64_t product;
  return __builtin_mul_overflow(a, b, &product);
#endif
}""",
    "py_quotient_overflows": """
inline bool py_quotient_overflows(int64_t a, int64_t b) {
  return b == -1 && py_difference_overflows(0, a);
}""",
    "py_power_overflows": """
inline bool py_power_overflows(int64_t base, int64_t exponent) {
  if (base >= -1 && base <= 1) return false;
  for (int64_t product = 1; exponent > 0; --exponent, product *= base) {
    if (py_product_overflows(product, base)) return true;
  }
  return false;
}""",
    "py_shift_overflows": """
inline bool py_shift_overflows(int64_t a, int64_t count) {
  return a != 0 && count > 0 && (count > 63 || (int64_t(uint64_t(a) << count) >> count) != a);
}""",
    **ARRAY_FUNCTIONS,
    **ATOMIC_FUNCTIONS,
}


def _zip_item(size: int) -> str:
    """A tuple that an op in C++ can use as it would a zip's item."""
    types = [f"T{index}" for index in range(size)]
    names = [f"value_{index}" for index in range(size)]
    fields = [f"{held} {name}" for held, name in zip(types, names, strict=True)]
    head = f"template <{', '.join(f'class {held}' for held in types)}>"
    return f"""\
{head} struct py_zip_item_{size} {{
  {"; ".join(fields)};
  using as_tuple = lanefold::tuple<{", ".join(types)}>;
  using is_zip_record = void;
  template <class Record> requires lanefold::detail::record_conversion<Record, as_tuple>::exists
  operator Record() const {{ return lanefold::detail::convert<Record>(as_tuple({", ".join(names)})); }}
}};
{head} auto py_zip_{size}({", ".join(fields)}) {{
  return py_zip_item_{size}<{", ".join(types)}>{{{", ".join(names)}}};
}}

"""


def support_for(body: str) -> str:
    """The definitions that `body` needs."""
    sizes = sorted({int(size) for size in re.findall(r"py_zip_(\d+)\(", body)})
    needed = "".join(map(_zip_item, sizes))
    for name, definition in reversed(_FUNCTIONS.items()):
        if re.search(rf"{name}[(<]", body + needed):
            needed = f"{definition.lstrip()}\n\n{needed}"
    return needed
