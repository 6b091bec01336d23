// Records: tuples and plain structs, seen as lists of fields.
#pragma once

#include <lanefold/items/tuple.hpp>

namespace lanefold::detail {

inline constexpr int max_record_fields = 16;

// Derived classes count too.
template <class T>
concept own_tuple = requires(const T& record) {
  field_tag<0>(record);
  T::size;
};

#if defined(LANEFOLD_JIT)
template <class T>
concept foreign_tuple = false;
#else
template <class T>
concept foreign_tuple = !own_tuple<T> && requires { std::tuple_size<T>::value; };
#endif

// Whether T converts to and from other records. Generated source adds the structs that its zips yield.
template <class T>
inline constexpr bool is_zip_item = own_tuple<T> || foreign_tuple<T>;

struct any_field {
  template <class T>
  LANEFOLD_HOST_DEVICE_DECLARATION operator T() const;
};

// An aggregate has as many fields as the longest initialiser list that it takes.
template <class T, class... Initialisers>
LANEFOLD_HOST_DEVICE constexpr int count_initialisers() {
  if constexpr (sizeof...(Initialisers) > max_record_fields) {
    return 0;
  } else {
    constexpr int longer = count_initialisers<T, Initialisers..., any_field>();
    constexpr bool takes_these = requires { T{Initialisers{}...}; };
    return longer == 0 && takes_these ? sizeof...(Initialisers) : longer;
  }
}

// Braces also reach into a C array and count its elements as fields. Parentheses do not, but nvcc
// mistakes them here.
template <class T, int... Indices>
LANEFOLD_HOST_DEVICE constexpr bool has_array_field(index_list<Indices...>) {
#if defined(__cpp_aggregate_paren_init) && !defined(__CUDACC__)
  return sizeof...(Indices) > 1 && !requires { T(conditional<(Indices < 0), void, any_field>{}...); };
#else
  return false;
#endif
}

template <class T>
LANEFOLD_HOST_DEVICE constexpr int count_fields() {
  if constexpr (own_tuple<T>) {
    return T::size;
#if !defined(LANEFOLD_JIT)
  } else if constexpr (foreign_tuple<T>) {
    return std::tuple_size<T>::value <= max_record_fields ? std::tuple_size<T>::value : 0;
#endif
  } else if constexpr (__is_class(T)) {
    if constexpr (__is_aggregate(T)) {
      constexpr int count = count_initialisers<T>();
      return has_array_field<T>(make_index_list<count>{}) ? 0 : count;
    }
  }
  return 0;
}

// Zero for whatever is not a record.
template <class T>
inline constexpr int field_count = count_fields<T>();

// Generated source states the count of each struct, which must hold for a constant one too.
template <class T>
inline constexpr int field_count<const T> = field_count<T>;

// Fields are given by value, because the fields of a packed struct cannot be referred to.
template <class... Fields>
LANEFOLD_HOST_DEVICE tuple<Fields...> tuple_of(Fields... fields) {
  return tuple<Fields...>(fields...);
}

// Only a structured binding can take a struct apart, and its names have to be spelled out.
template <class Record>
LANEFOLD_HOST_DEVICE auto fields_of(const Record& record) {
  constexpr int count = field_count<Record>;
  if constexpr (own_tuple<Record>) {
    return record;
  } else if constexpr (count == 1) {
    const auto& [a] = record;
    return tuple_of(a);
  } else if constexpr (count == 2) {
    const auto& [a, b] = record;
    return tuple_of(a, b);
  } else if constexpr (count == 3) {
    const auto& [a, b, c] = record;
    return tuple_of(a, b, c);
  } else if constexpr (count == 4) {
    const auto& [a, b, c, d] = record;
    return tuple_of(a, b, c, d);
  } else if constexpr (count == 5) {
    const auto& [a, b, c, d, e] = record;
    return tuple_of(a, b, c, d, e);
  } else if constexpr (count == 6) {
    const auto& [a, b, c, d, e, f] = record;
    return tuple_of(a, b, c, d, e, f);
  } else if constexpr (count == 7) {
    const auto& [a, b, c, d, e, f, g] = record;
    return tuple_of(a, b, c, d, e, f, g);
  } else if constexpr (count == 8) {
    const auto& [a, b, c, d, e, f, g, h] = record;
    return tuple_of(a, b, c, d, e, f, g, h);
  } else if constexpr (count == 9) {
    const auto& [a, b, c, d, e, f, g, h, i] = record;
    return tuple_of(a, b, c, d, e, f, g, h, i);
  } else if constexpr (count == 10) {
    const auto& [a, b, c, d, e, f, g, h, i, j] = record;
    return tuple_of(a, b, c, d, e, f, g, h, i, j);
  } else if constexpr (count == 11) {
    const auto& [a, b, c, d, e, f, g, h, i, j, k] = record;
    return tuple_of(a, b, c, d, e, f, g, h, i, j, k);
  } else if constexpr (count == 12) {
    const auto& [a, b, c, d, e, f, g, h, i, j, k, l] = record;
    return tuple_of(a, b, c, d, e, f, g, h, i, j, k, l);
  } else if constexpr (count == 13) {
    const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = record;
    return tuple_of(a, b, c, d, e, f, g, h, i, j, k, l, m);
  } else if constexpr (count == 14) {
    const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = record;
    return tuple_of(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
  } else if constexpr (count == 15) {
    const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o] = record;
    return tuple_of(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);
  } else if constexpr (count == 16) {
    const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = record;
    return tuple_of(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);
  }
}

template <class Record>
using fields_type = decltype(fields_of(declval<Record>()));

template <int Index, class Record>
using record_field = plain<field_type<Index, fields_type<Record>>>;

}  // namespace lanefold::detail
