// The item of a zip iterator.
#pragma once

#include <lanefold/core/traits.hpp>

#if !defined(LANEFOLD_JIT)
#include <utility>
#endif

namespace lanefold {

template <class... Fields>
class tuple;

namespace detail {

template <int Index, class Field>
struct tuple_field {
  Field value;
};

template <class Indices, class... Fields>
struct tuple_fields;
template <int... Indices, class... Fields>
struct tuple_fields<index_list<Indices...>, Fields...> : tuple_field<Indices, Fields>... {};

// Defined with the other conversions, in convert.hpp.
template <class To, class From>
struct record_conversion;

}  // namespace detail

template <int Index, class Field>
LANEFOLD_HOST_DEVICE constexpr Field& get(detail::tuple_field<Index, Field>& field) {
  return field.value;
}

template <int Index, class Field>
LANEFOLD_HOST_DEVICE constexpr const Field& get(const detail::tuple_field<Index, Field>& field) {
  return field.value;
}

template <int Index, class Field>
LANEFOLD_HOST_DEVICE constexpr Field&& get(detail::tuple_field<Index, Field>&& field) {
  return static_cast<Field&&>(field.value);
}

// Trivially copyable where its fields are. Read it with `get<I>` or a structured binding.
template <class... Fields>
class tuple : public detail::tuple_fields<detail::make_index_list<sizeof...(Fields)>, Fields...> {
  using base = detail::tuple_fields<detail::make_index_list<sizeof...(Fields)>, Fields...>;

 public:
  static constexpr int size = sizeof...(Fields);

  tuple() = default;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE constexpr tuple(Fields... fields)
    requires(sizeof...(Fields) > 0)
      : base{{fields}...} {}

  // A tuple converts to any struct or tuple with as many fields, by position. It does not convert to its own
  // only field, which would make copying a tuple depend on itself.
  template <class Record>
    requires(!detail::is_same<tuple<Record>, tuple>) && detail::record_conversion<Record, tuple>::exists
  LANEFOLD_HOST_DEVICE operator Record() const {
    return detail::record_conversion<Record, tuple>::apply(*this);
  }

  friend LANEFOLD_HOST_DEVICE constexpr bool operator==(const tuple& a, const tuple& b) {
    return a.equals(b, detail::make_index_list<size>{});
  }

  // The order is lexicographic.
  friend LANEFOLD_HOST_DEVICE constexpr bool operator<(const tuple& a, const tuple& b) {
    return a.template precedes<0>(b);
  }
  friend LANEFOLD_HOST_DEVICE constexpr bool operator>(const tuple& a, const tuple& b) { return b < a; }
  friend LANEFOLD_HOST_DEVICE constexpr bool operator<=(const tuple& a, const tuple& b) { return !(b < a); }
  friend LANEFOLD_HOST_DEVICE constexpr bool operator>=(const tuple& a, const tuple& b) { return !(a < b); }

 private:
  template <int... Indices>
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool equals(const tuple& other,
                                                           detail::index_list<Indices...>) const {
    return ((get<Indices>(*this) == get<Indices>(other)) && ...);
  }

  template <int Index>
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool precedes(const tuple& other) const {
    if constexpr (Index == size) {
      return false;
    } else {
      if (get<Index>(*this) < get<Index>(other)) return true;
      if (get<Index>(other) < get<Index>(*this)) return false;
      return precedes<Index + 1>(other);
    }
  }
};

template <class... Fields>
tuple(Fields...) -> tuple<Fields...>;

namespace detail {

template <int Index, class Field>
LANEFOLD_HOST_DEVICE_DECLARATION type_tag<Field> field_tag(const tuple_field<Index, Field>&);

template <int Index, class Tuple>
using field_type = typename decltype(field_tag<Index>(declval<Tuple>()))::type;

}  // namespace detail
}  // namespace lanefold

#if !defined(LANEFOLD_JIT)
template <class... Fields>
struct std::tuple_size<lanefold::tuple<Fields...>> : std::integral_constant<size_t, sizeof...(Fields)> {};

template <std::size_t Index, class... Fields>
struct std::tuple_element<Index, lanefold::tuple<Fields...>> {
  using type = lanefold::detail::field_type<Index, lanefold::tuple<Fields...>>;
};
#endif
