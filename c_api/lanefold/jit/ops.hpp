// Ops: the built-in ones, and those given as C++ source.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <lanefold.h>
#include <lanefold/jit/binding.hpp>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/linked_code.hpp>
#include <lanefold/jit/types.hpp>

namespace lanefold::jit {

namespace detail {

template <class Body>
class made_body;

}  // namespace detail

class op : public detail::description<lf_op> {
 public:
  using description::description;

 protected:
  op(maker with_slot, maker without_slot)
      : description(std::move(with_slot)), without_slot_(std::move(without_slot)) {}

 private:
  template <class Body>
  friend class detail::made_body;

  // The op as other source calls it. That passes the state itself, so no slot is left to bind.
  [[nodiscard]] const description& as_callee() const noexcept {
    return without_slot_ ? *without_slot_ : *this;
  }

  std::optional<description> without_slot_;
};

// `kind` is LF_PLUS or one of its siblings.
inline op builtin(std::uint32_t kind) {
  return op([kind](detail::builder& builder) { return lf_op_builtin(builder.get(), kind); });
}

namespace detail {

template <std::uint32_t Kind>
class builtin_op : public op {
 public:
  builtin_op() : op(builtin(Kind)) {}
};

}  // namespace detail

using plus = detail::builtin_op<LF_PLUS>;
using multiplies = detail::builtin_op<LF_MULTIPLIES>;
using minimum = detail::builtin_op<LF_MINIMUM>;
using maximum = detail::builtin_op<LF_MAXIMUM>;
using minus = detail::builtin_op<LF_MINUS>;
using divides = detail::builtin_op<LF_DIVIDES>;
using modulus = detail::builtin_op<LF_MODULUS>;
using negate = detail::builtin_op<LF_NEGATE>;
using equal_to = detail::builtin_op<LF_EQUAL_TO>;
using not_equal_to = detail::builtin_op<LF_NOT_EQUAL_TO>;
using greater = detail::builtin_op<LF_GREATER>;
using less = detail::builtin_op<LF_LESS>;
using greater_equal = detail::builtin_op<LF_GREATER_EQUAL>;
using less_equal = detail::builtin_op<LF_LESS_EQUAL>;
using logical_and = detail::builtin_op<LF_LOGICAL_AND>;
using logical_or = detail::builtin_op<LF_LOGICAL_OR>;
using logical_not = detail::builtin_op<LF_LOGICAL_NOT>;
using bit_and = detail::builtin_op<LF_BIT_AND>;
using bit_or = detail::builtin_op<LF_BIT_OR>;
using bit_xor = detail::builtin_op<LF_BIT_XOR>;
using bit_not = detail::builtin_op<LF_BIT_NOT>;
using identity = detail::builtin_op<LF_IDENTITY>;
using log_add_exp = detail::builtin_op<LF_LOG_ADD_EXP>;
using compose_affine = detail::builtin_op<LF_COMPOSE_AFFINE>;
using merge_moments = detail::builtin_op<LF_MERGE_MOMENTS>;

// An op that other source calls as name(arguments...). If it has state, the caller passes that first.
struct callee {
  std::string name;
  jit::op op;
};

// Another body for an op, with the same result and state. The most specific one that applies is compiled.
struct overload {
  std::string target;  // "host" (and the simulator), "cuda", or "sm_90" for that architecture and later.
  std::string entry;
  std::string source{};
  std::vector<linked_code> code{};
  std::vector<callee> callees{};
  std::string name{};
};

struct op_source {
  std::string entry;                // A C++ callable: the name of a function, `functor{}`, or a lambda.
  std::string source{};             // What `entry` needs defined.
  std::optional<type> result{};     // What it returns is converted to this. None: only its effects count.
  bool commutative = false;         // Permits reduce to reorder operands.
  std::vector<linked_code> code{};  // Defines what `source` only declares.
  std::vector<callee> callees{};
  std::string name{};  // The file that messages and debuggers name for `source`.
  std::vector<overload> overloads{};
};

namespace detail {

// What an op, an overload and a kernel have in common, as the C ABI takes it.
template <class Body>
class made_body {
 public:
  made_body(builder& builder, const Body& body) : body_(body), code_(builder.make(body.code)) {
    for (const callee& each : body.callees) {
      callees_.push_back({c_string(each.name), builder.make(each.op.as_callee())});
    }
  }

  template <class Desc>
  void fill(Desc& desc) const {
    desc.entry = c_string(body_.entry);
    desc.source = c_string_or_null(body_.source);
    desc.code = code_.data();
    desc.code_count = code_.size();
    desc.callees = callees_.data();
    desc.callee_count = callees_.size();
    desc.name = c_string_or_null(body_.name);
  }

 private:
  const Body& body_;
  std::vector<const lf_code*> code_;
  std::vector<lf_callee> callees_;
};

template <class Body>
const lf_op* create_op(builder& builder, lf_op_desc desc, const Body& body) {
  const made_body made(builder, body);
  made.fill(desc);
  return lf_op_create(builder.get(), &desc);
}

inline op::maker op_maker(const op_source& code, const std::optional<type>& state, const shared_slot& slot) {
  return [=](builder& builder) {
    auto shared = sized<lf_op_desc>();
    if (code.commutative) shared.flags |= LF_OP_COMMUTATIVE;
    if (!code.result) shared.flags |= LF_OP_NO_RESULT;
    shared.result = builder.make(code.result);
    shared.state = builder.make(state);
    if (slot) shared.state_slot = builder.number(slot);

    const lf_op* made = create_op(builder, shared, code);
    for (const overload& each : code.overloads) {
      made = lf_op_overload(builder.get(), made, c_string(each.target), create_op(builder, shared, each));
    }
    return made;
  };
}

template <class Result>
std::optional<type> result_of() {
  if constexpr (std::is_void_v<Result>) {
    return std::nullopt;
  } else {
    return type_of<Result>();
  }
}

}  // namespace detail

inline op make_op(const op_source& code) { return op(detail::op_maker(code, std::nullopt, nullptr)); }

// Result may be void, for build_for_each or a callee.
template <class Result>
op make_op(const std::string& entry, const std::string& source = {}) {
  return make_op({.entry = entry, .source = source, .result = detail::result_of<Result>()});
}

// An op that is called as entry(state, arguments...). Each call binds the state; none recompiles.
template <class State>
class stateful_op : public detail::bindable_value<State>, public op {
 public:
  explicit stateful_op(const op_source& code, const type& state = type_of<State>())
      : detail::bindable_value<State>("an op's state", detail::maker_of(state)),
        op(detail::op_maker(code, state, this->slot()), detail::op_maker(code, state, nullptr)) {}
};

template <class Result, class State>
stateful_op<State> make_stateful_op(const std::string& entry, const std::string& source = {}) {
  return stateful_op<State>({.entry = entry, .source = source, .result = detail::result_of<Result>()});
}

}  // namespace lanefold::jit
