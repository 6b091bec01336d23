"""The C++ of the atomics. They order nothing but the accesses to their own item."""

from __future__ import annotations

_WORD = """
template <class T>
using py_word = lanefold::detail::conditional<sizeof(T) == 4, unsigned, unsigned long long>;"""

_COMPARE_EXCHANGE = """
template <class T> T py_atomic_compare_exchange(T* item, T expected, T value) {
#ifdef __CUDA_ARCH__
  using lanefold::detail::bit_cast;
  using word = py_word<T>;
  word* const address = reinterpret_cast<word*>(item);
  return bit_cast<T>(atomicCAS(address, bit_cast<word>(expected), bit_cast<word>(value)));
#else
  __atomic_compare_exchange(item, &expected, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}"""

_UPDATE = """
template <class T, class Update> T py_atomic_update(T* item, Update update) {
  using lanefold::detail::bit_cast;
  T held;
#ifdef __CUDA_ARCH__
  held = *static_cast<volatile T*>(item);
#else
  __atomic_load(item, &held, __ATOMIC_RELAXED);
#endif
  // Bits are compared, since NaN equals nothing.
  for (;;) {
    const T value = update(held);
    if (bit_cast<py_word<T>>(value) == bit_cast<py_word<T>>(held)) return held;
    const T found = py_atomic_compare_exchange<T>(item, held, value);
    if (bit_cast<py_word<T>>(found) == bit_cast<py_word<T>>(held)) return held;
    held = found;
  }
}"""

_ADD = """
template <class T> T py_atomic_add(T* item, T value) {
  constexpr bool is_integer = T(0.5) == T(0);
#ifdef __CUDA_ARCH__
  using word = lanefold::detail::conditional<is_integer, py_word<T>, T>;
  return T(atomicAdd(reinterpret_cast<word*>(item), word(value)));
#else
  if constexpr (is_integer) return __atomic_fetch_add(item, value, __ATOMIC_RELAXED);
  else return py_atomic_update(item, [=](T held) { return held + value; });
#endif
}"""

_EXCHANGE = """
template <class T> T py_atomic_exchange(T* item, T value) {
#ifdef __CUDA_ARCH__
  using lanefold::detail::bit_cast;
  return bit_cast<T>(atomicExch(reinterpret_cast<py_word<T>*>(item), bit_cast<py_word<T>>(value)));
#else
  T held;
  __atomic_exchange(item, &value, &held, __ATOMIC_RELAXED);
  return held;
#endif
}"""


def _extreme(name: str, symbol: str) -> str:
    return f"""
template <class T> T py_atomic_{name}(T* item, T value) {{
#ifdef __CUDA_ARCH__
  if constexpr (T(0.5) == T(0)) return atomic{name.title()}(item, value);
#endif
  return py_atomic_update(item, [=](T held) {{ return held {symbol} value || held != held ? held : value; }});
}}"""


def _of_bits(name: str) -> str:
    return f"""
template <class T> T py_atomic_{name}(T* item, T value) {{
#ifdef __CUDA_ARCH__
  return T(atomic{name.title()}(reinterpret_cast<py_word<T>*>(item), py_word<T>(value)));
#else
  return __atomic_fetch_{name}(item, value, __ATOMIC_RELAXED);
#endif
}}"""


# Each one comes after those that it uses.
ATOMIC_FUNCTIONS = {
    "py_word": _WORD,
    "py_atomic_compare_exchange": _COMPARE_EXCHANGE,
    "py_atomic_update": _UPDATE,
    "py_atomic_add": _ADD,
    "py_atomic_exchange": _EXCHANGE,
    "py_atomic_min": _extreme("min", "<"),
    "py_atomic_max": _extreme("max", ">"),
    **{f"py_atomic_{name}": _of_bits(name) for name in ("and", "or", "xor")},
}
