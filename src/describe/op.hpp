// A function that an algorithm or an iterator calls: built in, or given as source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <lanefold/items/affine.hpp>

#include "describe/linked_code.hpp"
#include "describe/target.hpp"
#include "describe/type.hpp"

namespace lanefold::runtime {

using slot_index = std::uint32_t;

// Which items a built-in op takes.
enum class op_domain : std::uint8_t {
  anything,
  numbers,    // And records of them, field by field.
  integers,   // Likewise.
  truths,     // Real numbers.
  equatable,  // Numbers, pointers, and the items of zips over them.
  ordered,    // Likewise, but not complex numbers.
  floats,     // Real ones.
  affine_maps,
  moments,
};

struct builtin {
  std::string_view name;  // Of the function object in namespace lanefold.
  std::size_t arity;
  op_domain domain;
  bool gives_bool = false;

  // These say of a name what the headers of operators/ say of a type.
  [[nodiscard]] bool widens_accumulator() const;
  [[nodiscard]] bool is_logical() const { return name == "logical_and" || name == "logical_or"; }
  [[nodiscard]] bool is_exact_on_integers() const;
  [[nodiscard]] bool is_never_associative(const type& operand) const;
};

struct op;

struct callee {
  std::string name;
  const op* function = nullptr;

  bool operator==(const callee&) const = default;
};

struct overload {
  std::string target;  // "host", "cuda" or the likes of "sm_90".
  const op* function = nullptr;

  bool operator==(const overload&) const = default;
};

struct op {
  const builtin* built_in = nullptr;  // If set, nothing else is.
  std::string entry;
  std::string source;
  const type* result = nullptr;  // Null for one that gives nothing.
  const type* state = nullptr;
  slot_index state_slot = 0;
  bool commutative = false;
  bool is_kernel_body = false;
  std::string name;  // Of the source's file, in messages. May be empty.
  std::vector<const linked_code*> code;
  std::vector<callee> callees;
  std::vector<overload> overloads;
  std::size_t depth = 1;  // Of the calls from op to op.

  bool operator==(const op&) const = default;
};

// `kind` is the C ABI's LF_PLUS or one of its siblings.
op builtin_op(std::uint32_t kind);
op builtin_op(std::string_view name);

// A stateless op, with its text checked and normalised.
op source_op(const char* entry, const char* source, const type* result);

// The same for the body of a custom kernel.
op kernel_body(const char* entry, const char* source);

// The way to set `callees` and `overloads`: each checks what it adds.
void add_callee(op& caller, const char* name, const op& function);
void add_overload(op& generic, std::string_view target, const op& function);

// The most specific body of `function` for a back end and, on CUDA, an architecture.
const op& choose_overload(const op& function, backend_kind backend, const architecture& arch);

// Of an op from source. Refuses one that gives nothing.
const type& declared_result(const op& function);

// These two refuse what a built-in op cannot take. What an op from source takes, only the compiler knows.
void check_arity(const op& function, std::size_t argument_count);
void check_argument(const op& function, const type& argument);

// They do not exist unless the type is a record of two numbers.
detail::affine_numbers affine_numbers_of(const type& record);

// Whether the built-in comparisons take the type.
bool is_ordered(const type& item);

// Whether it is `less` or `greater`, which sorts and searches take for their own order.
bool is_built_in_order(const op& function);

}  // namespace lanefold::runtime
