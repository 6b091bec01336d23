// In memory, any byte but zero is true. A compiler assumes that a bool is 0 or 1, and would drop a test of
// it, so the bytes are made so before they become bools.
#pragma once

#include <lanefold/items/bool_bytes.hpp>
#include <lanefold/items/convert.hpp>

namespace lanefold {

template <class T, int Length>
struct array;  // Generated source defines it.

namespace detail {

template <class T>
inline constexpr bool has_bools = !is_same<typename bool_bytes<T>::type, index_list<>>;
template <class... Fields>
inline constexpr bool has_bools<tuple<Fields...>> = (has_bools<Fields> || ...);
template <class T, int Length>
inline constexpr bool has_bools<array<T, Length>> = has_bools<T>;

template <int... Offsets>
LANEFOLD_HOST_DEVICE void normalise_bytes(uint8* bytes, index_list<Offsets...>) {
  constexpr int offsets[] = {Offsets...};
  LANEFOLD_UNROLL
  for (const int offset : offsets) bytes[offset] = bytes[offset] != 0 ? 1 : 0;
}

// The item has only been copied as bytes so far.
template <int Field = 0, class T>
LANEFOLD_HOST_DEVICE void normalise_bools([[maybe_unused]] T& item) {
  if constexpr (!has_bools<T>) {
    return;
  } else if constexpr (own_tuple<T>) {
    detail::normalise_bools(get<Field>(item));
    if constexpr (Field + 1 < T::size) detail::normalise_bools<Field + 1>(item);
  } else if constexpr (is_same<typename bool_bytes<T>::type, index_list<>>) {
    for (auto& element : item.items) detail::normalise_bools(element);
  } else {
    normalise_bytes(reinterpret_cast<uint8*>(&item), typename bool_bytes<T>::type{});
  }
}

// The bytes may lie at any alignment.
template <class T>
LANEFOLD_HOST_DEVICE T read_bytes_as(const void* bytes) {
  packet<T, 1> value;
  detail::copy_bytes(value.items, bytes, sizeof(T));
  detail::normalise_bools(value[0]);
  return value[0];
}

// Whether an iterator's reference leads to bools in memory. A zip's refers to each field by itself.
template <class Reference>
LANEFOLD_HOST_DEVICE constexpr bool refers_to_bools();

template <class References, int... Indices>
LANEFOLD_HOST_DEVICE constexpr bool any_refers_to_bools(index_list<Indices...>) {
  return (refers_to_bools<field_type<Indices, References>>() || ...);
}

template <class Reference>
LANEFOLD_HOST_DEVICE constexpr bool refers_to_bools() {
  if constexpr (!is_same<Reference, plain<Reference>>) {
    return has_bools<plain<Reference>>;
  } else if constexpr (is_zip_reference<Reference>) {
    return any_refers_to_bools<Reference>(make_index_list<Reference::size>{});
  } else {
    return false;
  }
}

// A copy of what a reference refers to, with its bools normalised.
LANEFOLD_CALLS_USER_CODE
template <class Reference, class... Fields>
LANEFOLD_HOST_DEVICE auto normalised(const Reference& reference, const Fields&... done) {
  if constexpr (!is_zip_reference<Reference>) {
    if constexpr (has_bools<Reference>) {
      return read_bytes_as<Reference>(&reference);
    } else {
      return reference;
    }
  } else if constexpr (sizeof...(Fields) < Reference::size) {
    return detail::normalised(reference, done..., detail::normalised(get<sizeof...(Fields)>(reference)));
  } else {
    return tuple<Fields...>(done...);
  }
}

}  // namespace detail
}  // namespace lanefold
