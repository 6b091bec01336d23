// Custom kernels: source of your own over iterators, values and ops, which plan::launch runs.
#pragma once

#include <string>
#include <vector>

#include <lanefold.h>
#include <lanefold/jit/binding.hpp>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/iterators.hpp>
#include <lanefold/jit/library.hpp>
#include <lanefold/jit/linked_code.hpp>
#include <lanefold/jit/ops.hpp>
#include <lanefold/jit/plan.hpp>
#include <lanefold/jit/types.hpp>

namespace lanefold::jit {

// One of the arguments that a kernel's entry takes after the count.
class parameter : public detail::struct_description<lf_parameter> {
 public:
  using struct_description::struct_description;
};

struct parameter_options {
  bool any_length = false;  // The iterator may be shorter than the call's count.
};

// Read as it[i].
inline parameter input_parameter(const iterator& in, parameter_options options = {}) {
  return parameter([in, options](detail::builder& builder, lf_parameter& made) {
    made.kind = LF_PARAMETER_INPUT;
    if (options.any_length) made.flags |= LF_PARAMETER_ANY_LENGTH;
    made.iter = builder.make(in);
  });
}

// Written as it[i] = x. A buffer can be read too.
inline parameter output_parameter(const iterator& out, parameter_options options = {}) {
  return parameter([out, options](detail::builder& builder, lf_parameter& made) {
    made.kind = LF_PARAMETER_OUTPUT;
    if (options.any_length) made.flags |= LF_PARAMETER_ANY_LENGTH;
    made.iter = detail::make_output(builder, out);
  });
}

// A function object that holds the op's state.
inline parameter op_parameter(const op& function) {
  return parameter([function](detail::builder& builder, lf_parameter& made) {
    made.kind = LF_PARAMETER_OP;
    made.op = builder.make(function);
  });
}

// A value, which each call binds.
template <class Value>
class value_parameter : public detail::bindable_value<Value>, public parameter {
 public:
  value_parameter() : value_parameter(type_of<Value>()) {}

  explicit value_parameter(const type& value)
      : detail::bindable_value<Value>("a kernel's value", detail::maker_of(value)),
        parameter(maker_for(value, this->slot())) {}

 private:
  static maker maker_for(const type& value, const detail::shared_slot& slot) {
    return [value, slot](detail::builder& builder, lf_parameter& made) {
      made.kind = LF_PARAMETER_VALUE;
      made.type = builder.make(value);
      made.slot = builder.number(slot);
    };
  }
};

struct kernel_source {
  std::string entry;         // A callable, as for an op. Every thread calls entry(count, parameters...).
  std::string source{};      // What `entry` needs defined.
  bool cooperative = false;  // It synchronises the grid. Linking cooperative code implies this.
  std::vector<linked_code> code{};  // Defines what `source` only declares.
  std::vector<callee> callees{};
  std::string name{};  // The file that messages and debuggers name for `source`.
};

[[nodiscard]] inline plan build_kernel(const target& where, const kernel_source& kernel,
                                       const std::vector<parameter>& parameters) {
  detail::builder builder(where);
  std::vector<lf_parameter> made_parameters;
  made_parameters.reserve(parameters.size());
  for (const parameter& each : parameters) builder.fill(each, made_parameters.emplace_back());

  auto desc = detail::sized<lf_kernel_desc>();
  if (kernel.cooperative) desc.flags |= LF_KERNEL_COOPERATIVE;
  desc.parameters = made_parameters.data();
  desc.parameter_count = made_parameters.size();
  const detail::made_body body(builder, kernel);
  body.fill(desc);
  return {builder, [&](lf_plan** built) { return lf_kernel_build(builder.get(), &desc, built); }};
}

}  // namespace lanefold::jit
