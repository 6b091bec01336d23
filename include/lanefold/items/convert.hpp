// The conversion behind every store and every step of an accumulation.
#pragma once

#include <lanefold/items/fit.hpp>
#include <lanefold/items/numbers.hpp>
#include <lanefold/items/record.hpp>

namespace lanefold::detail {

// Tuples that refer to items elsewhere. Nothing converts to them.
template <class T>
inline constexpr bool is_zip_reference = false;
template <class... Fields>
inline constexpr bool is_zip_reference<tuple<Fields...>> = (!is_same<Fields, plain<Fields>> || ...);

template <class To, class From>
concept field_by_field =
    !is_same<To, From> && !is_zip_reference<To> && (is_zip_item<To> || is_zip_item<From>) &&
    field_count<To> > 0 && field_count<To> == field_count<From>;

template <class To, class From>
LANEFOLD_HOST_DEVICE constexpr bool converts() {
  if constexpr (is_same<To, From>) {
    return true;
  } else if constexpr (is_number<To> && is_number<From>) {
    return complex_number<To> || !complex_number<From>;
  } else if constexpr (field_by_field<To, From>) {
    return record_conversion<To, From>::exists;
  } else if constexpr (field_count<To> > 0 && !is_zip_item<To>) {
    // A cast would also fill a struct's first field from a lone value, and zero the others.
    return requires(void (*take)(To), const From& value) { take(value); };
  } else {
    return requires(const From& value) { static_cast<To>(value); };
  }
}

template <class To, class From>
inline constexpr bool is_convertible = converts<To, From>();

// Our own type with the same bits. Other libraries' numbers may lack device code or conversions.
template <class Number>
LANEFOLD_HOST_DEVICE constexpr auto own_number() {
  if constexpr (complex_number<Number>) {
    return type_tag<complex<typename Number::value_type>>{};
  } else if constexpr (is_narrow_float<Number>) {
    return type_tag<conditional<number_of<Number>().kind == number_kind::float16, float16, bfloat16>>{};
  } else {
    return type_tag<Number>{};
  }
}

template <class Number>
using own_number_type = typename decltype(own_number<Number>())::type;

template <class To, class From>
LANEFOLD_HOST_DEVICE To convert_number(const From& value) {
  if constexpr (!is_same<From, own_number_type<From>>) {
    return convert_number<To>(detail::bit_cast<own_number_type<From>>(value));
  } else if constexpr (!is_same<To, own_number_type<To>>) {
    return detail::bit_cast<To>(convert_number<own_number_type<To>>(value));
  } else if constexpr (complex_number<From>) {
    using part = typename To::value_type;
    return To(static_cast<part>(value.real()), static_cast<part>(value.imag()));
  } else if constexpr (complex_number<To>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (is_integer<To> && !is_same<To, bool> && !is_integer<From>) {
    return truncate_to<To>(static_cast<conditional<is_narrow_float<From>, float, From>>(value));
  } else {
    return static_cast<To>(value);
  }
}

// As convert_number, but an integer that To cannot hold is reported too, where that would wrap or round it.
template <class To, class From>
LANEFOLD_HOST_DEVICE To exact_cast(const From& value) {
  if constexpr (is_integer<From> && !complex_number<To>) check_integer_fits<own_number_type<To>>(value);
  return convert_number<To>(value);
}

template <class To, class From>
LANEFOLD_HOST_DEVICE To convert(const From& value) {
  if constexpr (is_same<To, From>) {
    return value;
  } else if constexpr (is_number<To> && is_number<From>) {
    return convert_number<To>(value);
  } else if constexpr (field_by_field<To, From>) {
    return record_conversion<To, From>::apply(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class To, class From>
struct record_conversion {
  static constexpr bool exists = false;
};

template <class To, class From>
  requires field_by_field<To, From>
struct record_conversion<To, From> {
 private:
  using indices = make_index_list<field_count<To>>;

  template <int... Indices>
  static LANEFOLD_HOST_DEVICE constexpr bool all_convert(index_list<Indices...>) {
    return (is_convertible<record_field<Indices, To>, record_field<Indices, From>> && ...);
  }

  template <int... Indices>
  static LANEFOLD_HOST_DEVICE To build(const fields_type<From>& fields, index_list<Indices...>) {
    return To{detail::convert<record_field<Indices, To>>(get<Indices>(fields))...};
  }

 public:
  static constexpr bool exists = all_convert(indices{});

  static LANEFOLD_HOST_DEVICE To apply(const From& record) { return build(fields_of(record), indices{}); }
};

}  // namespace lanefold::detail
