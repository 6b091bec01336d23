// The C ABI's custom kernel.

#include "build.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

runtime::kernel_parameter read_parameter(const lf_builder& builder, const lf_parameter& given) {
  if (given.kind == 0) runtime::refuse("a kernel's parameter has no kind");
  if (given.kind > LF_PARAMETER_OP)
    runtime::fail(error_code::unsupported, "unknown kind of parameter ", given.kind);
  check_flags(given.flags, LF_PARAMETER_ANY_LENGTH, "a kernel's parameter");
  check_flags(given.reserved, 0, "a parameter's `reserved` member");

  runtime::kernel_parameter made{.kind = static_cast<runtime::parameter_kind>(given.kind)};
  if (given.kind == LF_PARAMETER_VALUE) {
    made.value = &builder.types.required(given.type, "a value parameter's type");
    made.slot = checked_slot(given.slot);
  } else if (given.kind == LF_PARAMETER_OP) {
    made.function = &builder.ops.required(given.op, "an op parameter's op");
  } else {
    made.items = &builder.iterators.required(given.iter, "a parameter's iterator");
    made.has_any_length = (given.flags & LF_PARAMETER_ANY_LENGTH) != 0;
  }

  const bool has_stray_member = (made.items == nullptr && (given.iter != nullptr || given.flags != 0)) ||
                                (made.value == nullptr && (given.type != nullptr || given.slot != 0)) ||
                                (made.function == nullptr && given.op != nullptr);
  if (has_stray_member) runtime::refuse("a kernel's parameter sets a member that its kind does not use");
  return made;
}

runtime::kernel_description read_kernel(lf_builder& builder, const lf_kernel_desc* desc) {
  const lf_kernel_desc given = read_versioned(desc, "the kernel's description");
  check_flags(given.flags, LF_KERNEL_COOPERATIVE, "the kernel's description");
  runtime::op body = runtime::kernel_body(given.entry, given.source);
  read_references(builder, given, body);

  std::vector<runtime::kernel_parameter> parameters;
  for (const lf_parameter& each :
       checked_array(given.parameters, given.parameter_count, "the array of parameters",
                     runtime::limits::parameter_count)) {
    parameters.push_back(read_parameter(builder, each));
  }
  return {.body = builder.pieces.keep(std::move(body)),
          .parameters = std::move(parameters),
          .is_cooperative = (given.flags & LF_KERNEL_COOPERATIVE) != 0};
}

}  // namespace

lf_status lf_kernel_build(lf_builder* builder, const lf_kernel_desc* desc, lf_plan** out) {
  return build_plan(builder, out, [&](lf_builder& owner) { return read_kernel(owner, desc); });
}
