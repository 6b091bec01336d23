#include "describe/identifier.hpp"

#include <algorithm>
#include <string_view>

#include "describe/source_text.hpp"
#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::string_view keywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t "
    "class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit "
    "continue decltype default delete do double dynamic_cast else enum explicit export extern false float "
    "for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq "
    "private protected public register reinterpret_cast requires return short signed sizeof static "
    "static_assert static_cast struct switch template this thread_local throw true try typedef typeid "
    "typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq";

// Generated source spells its own types with these.
constexpr std::string_view integer_types =
    "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";
constexpr std::string_view predefined_types = "size_t ptrdiff_t std";

// Keywords that one compiler or another adds to the language.
constexpr std::string_view extensions =
    "_Pragma _Alignas _Alignof _Atomic _BitInt _Complex _Decimal32 _Decimal64 _Decimal128 _Float16 _Float32 "
    "_Float32x _Float64 _Float64x _Float128 _Generic _Imaginary _Noreturn _Static_assert _Thread_local";

std::string checked_identifier(const char* text, std::string_view subject) {
  if (text == nullptr) refuse(subject, " is null");
  const std::string_view name(text);
  limits::name_length.check(name.size());

  const bool starts_well = !name.empty() && (name.front() < '0' || name.front() > '9');
  if (!starts_well || !std::ranges::all_of(name, is_identifier_character)) {
    refuse(subject, " \"", printable(name), "\" is not an identifier");
  }
  if (mentions(keywords, name)) refuse(subject, " \"", name, "\" is a C++ keyword, not an identifier");
  if (name.starts_with("__") || name.starts_with("LANEFOLD_") || mentions(extensions, name) ||
      mentions(integer_types, name)) {
    refuse(subject, " \"", name, "\" is a reserved identifier");
  }
  return std::string(name);
}

std::string checked_global_name(const char* name, std::string_view subject) {
  std::string identifier = checked_identifier(name, subject);
  if (identifier == "lanefold" || identifier.starts_with("lanefold_") ||
      mentions(predefined_types, identifier)) {
    refuse(subject, " \"", identifier, "\" is a reserved identifier");
  }
  return identifier;
}

}  // namespace

std::string printable(std::string_view name) {
  std::string result(name);
  const auto is_unprintable = [](char c) { return c < ' ' || c > '~'; };
  std::ranges::replace_if(result, is_unprintable, '?');
  return result;
}

std::string checked_field_name(const char* name) { return checked_identifier(name, "the field name"); }

std::string checked_type_name(const char* name) { return checked_global_name(name, "the type name"); }

std::string checked_callee_name(const char* name) { return checked_global_name(name, "the callee name"); }

std::string checked_file_name(std::string_view name) {
  limits::file_name_length.check(name.size());
  if (name.empty() || !std::ranges::all_of(name, is_file_name_character)) {
    refuse("the name \"", printable(name),
           "\" is empty, or holds a quote, a backslash or a control character");
  }
  return std::string(name);
}

}  // namespace lanefold::runtime
