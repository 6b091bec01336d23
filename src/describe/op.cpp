#include "describe/op.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "describe/source_text.hpp"
#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

// In the order of the C ABI's enumerators, from LF_PLUS.
constexpr std::array<builtin, 25> builtins{{
    {"plus", 2, op_domain::numbers},
    {"multiplies", 2, op_domain::numbers},
    {"minimum", 2, op_domain::ordered},
    {"maximum", 2, op_domain::ordered},
    {"minus", 2, op_domain::numbers},
    {"divides", 2, op_domain::numbers},
    {"modulus", 2, op_domain::integers},
    {"negate", 1, op_domain::numbers},
    {"equal_to", 2, op_domain::equatable, true},
    {"not_equal_to", 2, op_domain::equatable, true},
    {"greater", 2, op_domain::ordered, true},
    {"less", 2, op_domain::ordered, true},
    {"greater_equal", 2, op_domain::ordered, true},
    {"less_equal", 2, op_domain::ordered, true},
    {"logical_and", 2, op_domain::truths, true},
    {"logical_or", 2, op_domain::truths, true},
    {"logical_not", 1, op_domain::truths, true},
    {"bit_and", 2, op_domain::integers},
    {"bit_or", 2, op_domain::integers},
    {"bit_xor", 2, op_domain::integers},
    {"bit_not", 1, op_domain::integers},
    {"identity", 1, op_domain::anything},
    {"log_add_exp", 2, op_domain::floats},
    {"compose_affine", 2, op_domain::affine_maps},
    {"merge_moments", 2, op_domain::moments},
}};

bool is_float(const type& item) { return item.is_real_number() && !item.number().is_integer(); }

bool holds_moments(const type& record) {
  if (record.fields.size() != 3) return false;
  const type& count = *record.fields[0].held;
  return count.is_integer() && count.bytes >= 4 && is_float(*record.fields[1].held) &&
         is_float(*record.fields[2].held);
}

// What a refusal adds, where the op's name does not tell what it takes.
const char* advice_for(op_domain domain) {
  switch (domain) {
    case op_domain::floats:
      return ": it takes real floats";
    case op_domain::affine_maps:
      return ": it takes records of two numbers (a, b), where b is a float or complex if a is";
    case op_domain::moments:
      return ": it takes records of an integer count of 32 or 64 bits, and two real floats";
    default:
      return "";
  }
}

bool is_in_domain(const type& argument, op_domain domain) {
  const bool is_arithmetic = domain == op_domain::numbers || domain == op_domain::integers;
  const bool is_comparison = domain == op_domain::equatable || domain == op_domain::ordered;
  if ((is_arithmetic && argument.splits_into_fields()) ||
      (is_comparison && argument.kind == type_kind::zip_record)) {
    return std::ranges::all_of(argument.fields,
                               [&](const field& member) { return is_in_domain(*member.held, domain); });
  }
  switch (domain) {
    case op_domain::anything:
      return true;
    case op_domain::numbers:
      return argument.kind == type_kind::scalar;
    case op_domain::integers:
      return argument.is_integer() || argument.scalar == scalar_kind::boolean;
    case op_domain::truths:
      return argument.is_real_number();
    case op_domain::equatable:
      return argument.kind == type_kind::scalar || argument.kind == type_kind::pointer;
    case op_domain::ordered:
      return argument.is_real_number() || argument.kind == type_kind::pointer;
    case op_domain::floats:
      return is_float(argument);
    case op_domain::affine_maps:
      return affine_numbers_of(argument).compose();
    case op_domain::moments:
      return holds_moments(argument);
  }
  return false;
}

op with_text(const char* entry, const char* source, const std::string& whose) {
  op made;
  made.entry = normalize_source(entry, whose + " entry");
  made.source = normalize_source(source, whose + " source");
  if (made.entry.empty()) refuse(whose, " entry is null or empty: it must name a callable");
  // UTF-16 with no byte-order mark has a NUL in its first character, where a C string ends.
  if (!made.source.empty() && std::strlen(source) == 1) {
    refuse(whose, " source ends after one character, as UTF-16 text does at its first NUL: save it as UTF-8");
  }
  return made;
}

}  // namespace

bool builtin::widens_accumulator() const {
  return mentions("plus multiplies log_add_exp compose_affine merge_moments", name);
}

bool builtin::is_exact_on_integers() const {
  return mentions("plus multiplies minimum maximum bit_and bit_or bit_xor logical_and logical_or", name);
}

bool builtin::is_never_associative(const type& operand) const {
  if (mentions("equal_to not_equal_to", name)) return operand.scalar != scalar_kind::boolean;
  return mentions("minus divides modulus less less_equal greater greater_equal", name);
}

op builtin_op(std::uint32_t kind) {
  if (kind == 0 || kind > builtins.size()) fail(error_code::unsupported, "unknown built-in op ", kind);
  op made;
  made.built_in = &builtins.at(kind - 1);
  return made;
}

op builtin_op(std::string_view name) {
  const std::ptrdiff_t index = std::ranges::find(builtins, name, &builtin::name) - builtins.begin();
  return builtin_op(static_cast<std::uint32_t>(index) + 1);
}

op source_op(const char* entry, const char* source, const type* result) {
  op made = with_text(entry, source, "the op's");
  made.result = result;
  if (result != nullptr) limits::item_bytes.check(result->bytes);
  return made;
}

op kernel_body(const char* entry, const char* source) {
  op made = with_text(entry, source, "the kernel's");
  made.is_kernel_body = true;
  return made;
}

const type& declared_result(const op& function) {
  if (function.result == nullptr) refuse("the op has no result, so only for_each or another op can call it");
  return *function.result;
}

void check_arity(const op& function, std::size_t argument_count) {
  if (function.built_in == nullptr || function.built_in->arity == argument_count) return;
  refuse("the built-in op ", function.built_in->name, " takes ", function.built_in->arity,
         " argument(s), but is called with ", argument_count);
}

detail::affine_numbers affine_numbers_of(const type& record) {
  if (record.fields.size() != 2) return {};
  return {record.fields[0].held->number(), record.fields[1].held->number()};
}

bool is_built_in_order(const op& function) {
  return function.built_in != nullptr && mentions("less greater", function.built_in->name);
}

bool is_ordered(const type& item) { return is_in_domain(item, op_domain::ordered); }

void check_argument(const op& function, const type& argument) {
  if (function.built_in == nullptr || is_in_domain(argument, function.built_in->domain)) return;
  refuse("the built-in op ", function.built_in->name, " does not take the type ", argument.name,
         advice_for(function.built_in->domain));
}

}  // namespace lanefold::runtime
