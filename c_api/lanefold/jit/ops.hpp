// Ops: the built-in ones, and those given as C++ source.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <lanefold.h>
#include <lanefold/jit/binding.hpp>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/types.hpp>

namespace lanefold::jit {

class op : public detail::description<lf_op> {
 public:
  using description::description;
};

// `kind` is LF_PLUS or one of its siblings.
inline op builtin(std::uint32_t kind) {
  return op([kind](detail::builder& builder) { return lf_op_builtin(builder.get(), kind); });
}

template <std::uint32_t Kind>
class builtin_op : public op {
 public:
  builtin_op() : op(builtin(Kind)) {}
};

using plus = builtin_op<LF_PLUS>;
using multiplies = builtin_op<LF_MULTIPLIES>;
using minimum = builtin_op<LF_MINIMUM>;
using maximum = builtin_op<LF_MAXIMUM>;
using minus = builtin_op<LF_MINUS>;
using divides = builtin_op<LF_DIVIDES>;
using modulus = builtin_op<LF_MODULUS>;
using negate = builtin_op<LF_NEGATE>;
using equal_to = builtin_op<LF_EQUAL_TO>;
using not_equal_to = builtin_op<LF_NOT_EQUAL_TO>;
using greater = builtin_op<LF_GREATER>;
using less = builtin_op<LF_LESS>;
using greater_equal = builtin_op<LF_GREATER_EQUAL>;
using less_equal = builtin_op<LF_LESS_EQUAL>;
using logical_and = builtin_op<LF_LOGICAL_AND>;
using logical_or = builtin_op<LF_LOGICAL_OR>;
using logical_not = builtin_op<LF_LOGICAL_NOT>;
using bit_and = builtin_op<LF_BIT_AND>;
using bit_or = builtin_op<LF_BIT_OR>;
using bit_xor = builtin_op<LF_BIT_XOR>;
using bit_not = builtin_op<LF_BIT_NOT>;
using identity = builtin_op<LF_IDENTITY>;

struct op_source {
  std::string entry;         // A C++ callable: the name of a function, `functor{}`, or a lambda.
  std::string source{};      // What `entry` needs defined.
  type result;               // What the callable returns is converted to it.
  bool commutative = false;  // Permits reduce to reorder operands.
};

namespace detail {

inline op::recipe op_recipe(const op_source& code, const std::optional<type>& state,
                            const shared_slot& slot) {
  return [=](builder& builder) {
    lf_op_desc desc{};
    desc.size = sizeof desc;
    if (code.commutative) desc.flags |= LF_OP_COMMUTATIVE;
    desc.entry = c_string(code.entry);
    desc.source = c_string_or_null(code.source);
    desc.result = builder.make(code.result);
    desc.state = builder.make(state);
    if (state) desc.state_slot = builder.number(slot);
    return lf_op_create(builder.get(), &desc);
  };
}

}  // namespace detail

inline op make_op(const op_source& code) { return op(detail::op_recipe(code, std::nullopt, nullptr)); }

template <class Result>
op make_op(const std::string& entry, const std::string& source = {}) {
  return make_op({.entry = entry, .source = source, .result = type_of<Result>()});
}

// An op that is called as entry(state, arguments...). Each call binds the state; none recompiles.
template <class State>
class stateful_op : public bindable_value<State>, public op {
 public:
  explicit stateful_op(const op_source& code, const type& state = type_of<State>())
      : bindable_value<State>("an op's state"), op(detail::op_recipe(code, state, this->slot())) {}
};

template <class Result, class State>
stateful_op<State> make_stateful_op(const std::string& entry, const std::string& source = {}) {
  return stateful_op<State>({.entry = entry, .source = source, .result = type_of<Result>()});
}

}  // namespace lanefold::jit
