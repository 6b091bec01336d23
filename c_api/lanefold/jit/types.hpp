// Item types, described at run time or taken from C++ types.
#pragma once

#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <lanefold.h>
#include <lanefold/jit/builder.hpp>

namespace lanefold::jit {

class type : public detail::description<lf_type> {
 public:
  using description::description;
};

enum class scalar : std::uint32_t {
  boolean = LF_BOOL,
  i8 = LF_I8,
  i16 = LF_I16,
  i32 = LF_I32,
  i64 = LF_I64,
  u8 = LF_U8,
  u16 = LF_U16,
  u32 = LF_U32,
  u64 = LF_U64,
  f16 = LF_F16,
  bf16 = LF_BF16,
  f32 = LF_F32,
  f64 = LF_F64,
  c64 = LF_C64,
  c128 = LF_C128,
};

inline type scalar_type(scalar kind) {
  return type([kind](detail::builder& builder) {
    return lf_type_scalar(builder.get(), static_cast<std::uint32_t>(kind));
  });
}

enum class support : std::uint32_t {
  emulated = LF_SUPPORT_EMULATED,  // It works, by way of a wider type.
  native = LF_SUPPORT_NATIVE,      // The device has arithmetic instructions for it.
};

// A target that names an architecture needs no GPU.
[[nodiscard]] inline support scalar_support(const target& where, scalar kind) {
  std::uint32_t level = 0;
  check(lf_scalar_support(detail::c_target(where).get(), static_cast<std::uint32_t>(kind), &level));
  return static_cast<support>(level);
}

inline type pointer_type(const type& pointee) {
  return type(
      [pointee](detail::builder& builder) { return lf_type_pointer(builder.get(), builder.make(pointee)); });
}

inline type array_type(const type& element, std::size_t length) {
  return type([element, length](detail::builder& builder) {
    return lf_type_array(builder.get(), builder.make(element), length);
  });
}

// The description of a C++ number, enum, pointer or array. Specialise it for a struct of your own:
//
//   template <>
//   inline jit::type jit::type_of<point>() {
//     return jit::struct_type<point>("point", {{"x", &point::x}, {"y", &point::y}});
//   }
template <class Item>
type type_of();

namespace detail {

inline type_maker maker_of(const type& held) {
  return [held](builder& builder) { return builder.make(held); };
}

template <class Struct, class Member>
std::size_t offset_of(Member Struct::* member) {
  // Only addresses are taken, so Struct needs no default constructor.
  union storage {
    storage() : nothing() {}
    char nothing;
    Struct object;
  } const probe;
  const auto start = reinterpret_cast<std::uintptr_t>(std::addressof(probe.object));
  return reinterpret_cast<std::uintptr_t>(&(probe.object.*member)) - start;
}

}  // namespace detail

struct field {
  field(std::string field_name, jit::type field_type, std::size_t field_offset)
      : name(std::move(field_name)), type(std::move(field_type)), offset(field_offset) {}

  template <class Struct, class Member>
  field(const std::string& field_name, Member Struct::* member)
      : field(field_name, type_of<std::remove_cv_t<Member>>(), detail::offset_of(member)) {}

  std::string name;
  jit::type type;
  std::size_t offset;
};

// Defines the struct `name` for op source. Fields come in the order of their offsets.
inline type struct_type(const std::string& name, std::size_t bytes, std::size_t alignment,
                        const std::vector<field>& fields) {
  return type([=](detail::builder& builder) {
    std::vector<lf_field> made;
    made.reserve(fields.size());
    for (const field& each : fields) {
      made.push_back({detail::c_string(each.name), builder.make(each.type), each.offset});
    }
    return lf_type_struct(builder.get(), detail::c_string(name), bytes, alignment, made.data(), made.size());
  });
}

template <class Struct>
type struct_type(const std::string& name, const std::vector<field>& fields) {
  static_assert(std::is_trivially_copyable_v<Struct>, "an item must be trivially copyable");
  return struct_type(name, sizeof(Struct), alignof(Struct), fields);
}

namespace detail {

template <class Item>
inline constexpr bool is_std_array = false;

template <class Element, std::size_t Length>
inline constexpr bool is_std_array<std::array<Element, Length>> = true;

template <class Item>
constexpr scalar scalar_of() {
  if constexpr (std::is_same_v<Item, bool>) {
    return scalar::boolean;
  } else if constexpr (std::is_integral_v<Item> && sizeof(Item) <= sizeof(std::int64_t)) {
    constexpr std::array signed_kinds{scalar::i8, scalar::i16, scalar::i32, scalar::i64};
    constexpr std::array unsigned_kinds{scalar::u8, scalar::u16, scalar::u32, scalar::u64};
    return (std::is_signed_v<Item> ? signed_kinds : unsigned_kinds)[std::countr_zero(sizeof(Item))];
  } else if constexpr (std::is_same_v<Item, float>) {
    return scalar::f32;
  } else if constexpr (std::is_same_v<Item, double>) {
    return scalar::f64;
  } else if constexpr (std::is_same_v<Item, std::complex<float>>) {
    return scalar::c64;
  } else {
    static_assert(std::is_same_v<Item, std::complex<double>>,
                  "this type has no description: specialise lanefold::jit::type_of, or pass a jit::type");
    return scalar::c128;
  }
}

}  // namespace detail

template <class Item>
type type_of() {
  if constexpr (std::is_array_v<Item>) {
    return array_type(type_of<std::remove_extent_t<Item>>(), std::extent_v<Item>);
  } else if constexpr (std::is_const_v<Item>) {
    return type_of<std::remove_const_t<Item>>();
  } else if constexpr (detail::is_std_array<Item>) {
    return array_type(type_of<typename Item::value_type>(), std::tuple_size_v<Item>);
  } else if constexpr (std::is_pointer_v<Item>) {
    return pointer_type(type_of<std::remove_pointer_t<Item>>());
  } else if constexpr (std::is_enum_v<Item>) {
    return type_of<std::underlying_type_t<Item>>();
  } else {
    return scalar_type(detail::scalar_of<Item>());
  }
}

}  // namespace lanefold::jit
