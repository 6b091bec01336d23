// The few helpers that generated source needs beyond the kernels. Only generated source includes this file.
#pragma once

#include <lanefold/items/convert.hpp>
#include <lanefold/iterators/access.hpp>
#include <lanefold/simt/tiling.hpp>

#if defined(__CUDACC_RTC__)
#define LANEFOLD_OFFSET_OF(record, field) __INTADDR__(&((record*)0)->field)
#else
#define LANEFOLD_OFFSET_OF(record, field) __builtin_offsetof(record, field)
#endif

namespace lanefold {

// An array that is an item or an op's state, and so must be copied as a whole.
template <class T, int Length>
struct array {
  T items[Length];

  template <class Index>
  LANEFOLD_HOST_DEVICE T& operator[](Index index) {
    return items[index];
  }
  template <class Index>
  LANEFOLD_HOST_DEVICE const T& operator[](Index index) const {
    return items[index];
  }
  LANEFOLD_HOST_DEVICE operator const T*() const { return items; }
};

namespace detail {

template <class T, int Length>
inline constexpr int field_count<array<T, Length>> = 0;

// Carries a kernel parameter whose type asks for more alignment than a launch is sure to give.
template <int Bytes>
struct alignas(16) parameter_bytes {
  uint8 bytes[Bytes];
};

// Carries one that holds bools, which the compiler would take for 0 or 1 unseen.
template <class T>
struct alignas(T) bytes_of {
  uint8 bytes[sizeof(T)];
};

template <class Result, class Returned>
LANEFOLD_DEVICE Result to_declared_result(const Returned& value) {
  static_assert(is_convertible<Result, Returned>,
                "lanefold: what the op returns does not convert to its declared result type");
  if constexpr (is_convertible<Result, Returned>) return convert<Result>(value);
}

template <class Iterator>
LANEFOLD_HOST_DEVICE constexpr bool has_packets(int length, int leaf_bytes) {
  constexpr packet_facts facts = access::packets<Iterator>();
  return facts.length == length && facts.leaf_bytes == leaf_bytes;
}

template <class Iterator>
LANEFOLD_HOST_DEVICE constexpr bool has_routes(int count, bool is_whole) {
  constexpr route_facts facts = access::routes<Iterator>();
  return facts.count == count && facts.is_whole == is_whole;
}

template <class T>
concept zip_record = requires { typename T::is_zip_record; };

}  // namespace detail
}  // namespace lanefold

// The items of zips compare field by field, in order.
inline namespace lanefold_user {

template <lanefold::detail::zip_record Record>
LANEFOLD_HOST_DEVICE bool operator==(const Record& a, const Record& b) {
  return lanefold::detail::fields_of(a) == lanefold::detail::fields_of(b);
}

template <lanefold::detail::zip_record Record>
LANEFOLD_HOST_DEVICE bool operator<(const Record& a, const Record& b) {
  return lanefold::detail::fields_of(a) < lanefold::detail::fields_of(b);
}

template <lanefold::detail::zip_record Record>
LANEFOLD_HOST_DEVICE bool operator>(const Record& a, const Record& b) {
  return b < a;
}

template <lanefold::detail::zip_record Record>
LANEFOLD_HOST_DEVICE bool operator<=(const Record& a, const Record& b) {
  return !(b < a);
}

template <lanefold::detail::zip_record Record>
LANEFOLD_HOST_DEVICE bool operator>=(const Record& a, const Record& b) {
  return !(a < b);
}

}  // namespace lanefold_user
