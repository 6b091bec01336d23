// The types of items, values and op state, described by layout.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lanefold/items/numbers.hpp>

namespace lanefold::runtime {

// The values are those of the C ABI.
enum class scalar_kind : std::uint8_t {
  none,
  boolean,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f16,
  bf16,
  f32,
  f64,
  c64,
  c128,
};

// So are these.
enum class type_kind : std::uint8_t { scalar = 1, pointer, array, named_struct, zip_record };

struct type;

struct field {
  std::string name;
  const type* held = nullptr;
  std::size_t offset = 0;

  std::strong_ordering operator<=>(const field&) const = default;
};

struct type {
  type_kind kind = type_kind::scalar;
  std::string name;  // As messages give it. For a scalar or a named struct, also as source spells it.
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  std::size_t depth = 1;
  scalar_kind scalar = scalar_kind::none;
  const type* element = nullptr;  // Of a pointer or an array.
  std::size_t length = 0;         // Of an array.
  std::vector<field> fields;

  [[nodiscard]] bool is_record() const { return !fields.empty(); }
  [[nodiscard]] bool is_integer() const { return scalar >= scalar_kind::i8 && scalar <= scalar_kind::u64; }
  [[nodiscard]] bool is_complex() const { return scalar == scalar_kind::c64 || scalar == scalar_kind::c128; }
  [[nodiscard]] bool is_real_number() const { return kind == type_kind::scalar && !is_complex(); }

  [[nodiscard]] detail::number number() const;  // One that does not exist, unless this is a scalar.
  // Whether kernels can take it apart, to convert it or to do arithmetic on it.
  [[nodiscard]] bool splits_into_fields() const;
  // Whether it is a zip's item, or a struct whose fields are named like those of one.
  [[nodiscard]] bool is_tuple() const;
  // Whether it is a bool or holds one, and is small enough to be an item.
  [[nodiscard]] bool has_bools() const;

  std::strong_ordering operator<=>(const type&) const = default;
};

using detail::round_up;

// Holds each distinct type once, so types are equal exactly when their addresses are.
class type_table {
 public:
  const type& scalar(scalar_kind kind);
  const type& scalar(detail::number number);
  const type& pointer_to(const type& pointee);
  const type& array_of(const type& element, std::size_t length);
  const type& named_struct(std::string name, std::size_t bytes, std::size_t alignment,
                           std::vector<field> fields);
  // The item of a zip that names no struct: fields value_0, value_1, ... at their natural offsets.
  const type& zip_record(std::span<const type* const> parts);

  // Ordered by name within each kind.
  [[nodiscard]] const std::set<type>& all() const { return types_; }

  // The structs that any of the texts names, in the order of their names.
  [[nodiscard]] std::vector<const type*> structs_mentioned_in(std::span<const std::string_view> texts) const;

  // For a type that another table has checked. Its parts must be this table's.
  const type& keep(type made);

 private:
  std::set<type> types_;
};

}  // namespace lanefold::runtime
