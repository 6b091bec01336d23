// What a zip iterator's operator[] gives: a tuple of its parts' references, which is written through.
#pragma once

#include <lanefold/iterators/access.hpp>

#if !defined(LANEFOLD_JIT)
#include <lanefold/iterators/std_get.hpp>
#endif

namespace lanefold::detail {

// `Value` makes the value's comparisons visible to argument-dependent lookup.
template <class Value, class... References>
class zip_reference : public tuple<References...> {
  using indices = make_index_list<sizeof...(References)>;

 public:
  using tuple<References...>::tuple;
  zip_reference(const zip_reference&) = default;
  ~zip_reference() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator): a proxy is written through even when it is const
  template <class Record>
    requires(field_count<Record> == sizeof...(References))
  LANEFOLD_HOST_DEVICE const zip_reference& operator=(const Record& record) const {
    assign(fields_of(record), indices{});
    return *this;
  }

  LANEFOLD_HOST_DEVICE const zip_reference& operator=(const zip_reference& other) const {
    return *this = detail::convert<Value>(other);
  }
  // NOLINTEND(misc-unconventional-assign-operator)

  friend LANEFOLD_HOST_DEVICE void swap(const zip_reference& a, const zip_reference& b) noexcept {
    const auto kept = detail::convert<Value>(a);
    a = b;
    b = kept;
  }

  // Else the generic swap would be the better match, and it keeps a copy of the references, not the items.
  friend LANEFOLD_HOST_DEVICE void swap(zip_reference& a, zip_reference& b) noexcept {
    swap(static_cast<const zip_reference&>(a), b);
  }

 private:
  template <class Fields, int... Indices>
  LANEFOLD_HOST_DEVICE void assign(const Fields& fields, index_list<Indices...>) const {
    (assign_field<References>(get<Indices>(*this), get<Indices>(fields)), ...);
  }

  LANEFOLD_CALLS_USER_CODE
  template <class Reference, class Field>
  static LANEFOLD_HOST_DEVICE void assign_field(Reference target, const Field& field) {
    if constexpr (is_same<Reference, plain<Reference>&>) {
      target = detail::convert<plain<Reference>>(field);
    } else {
      target = field;
    }
  }
};

template <class Value, class... References>
inline constexpr bool is_zip_reference<zip_reference<Value, References...>> = true;

}  // namespace lanefold::detail

#if !defined(LANEFOLD_JIT)
template <class Value, class... References>
struct std::tuple_size<lanefold::detail::zip_reference<Value, References...>>
    : std::tuple_size<lanefold::tuple<References...>> {};

template <std::size_t Index, class Value, class... References>
struct std::tuple_element<Index, lanefold::detail::zip_reference<Value, References...>>
    : std::tuple_element<Index, lanefold::tuple<References...>> {};
#endif
