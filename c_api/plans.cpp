// The C ABI's plans: building and running them.

#include <memory>
#include <utility>

#include "builder_handle.hpp"
#include "plan_handle.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

// `read` reads one algorithm's description. All that follows is the same for every algorithm.
template <class Read>
lf_status build(lf_builder* builder, lf_plan** out, const Read& read) noexcept {
  return guarded([&] {
    non_null(out, "the result pointer") = nullptr;
    lf_builder& owner = non_null(builder, "the builder");
    if (owner.first_failure) std::rethrow_exception(std::exchange(owner.first_failure, nullptr));
    *out = std::make_unique<lf_plan>(runtime::copy_description(owner.pieces, read())).release();
  });
}

// The members that a scan and a reduce share.
template <class Desc>
runtime::fold_description read_fold(const lf_builder& builder, const Desc& desc) {
  return {.input = builder.iterators.required(desc.in, "the input"),
          .output = builder.iterators.required(desc.out, "the output"),
          .function = builder.ops.required(desc.op, "the op"),
          .init = builder.iterators.optional(desc.init, "the init"),
          .accumulator = builder.types.optional(desc.accumulator, "the accumulator type")};
}

runtime::kernel_parameter read_parameter(const lf_builder& builder, const lf_parameter& given) {
  if (given.kind == 0) runtime::refuse("a kernel's parameter has no kind");
  if (given.kind > LF_PARAMETER_OP)
    runtime::fail(error_code::unsupported, "unknown kind of parameter ", given.kind);
  check_flags(given.flags, LF_PARAMETER_ANY_LENGTH, "a kernel's parameter");
  check_flags(given.reserved, 0, "a parameter's `reserved` member");

  runtime::kernel_parameter made{.kind = static_cast<runtime::parameter_kind>(given.kind)};
  if (given.kind == LF_PARAMETER_VALUE) {
    made.value = &builder.types.required(given.type, "a value parameter's type");
    runtime::limits::slot.check(given.slot);
    made.slot = given.slot;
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

runtime::launch_shape read_launch(const lf_launch* given) {
  const lf_launch launch = read_versioned(given, "the launch");
  return {.grid = {launch.grid[0], std::max(launch.grid[1], 1U), std::max(launch.grid[2], 1U)},
          .block = {launch.block[0], std::max(launch.block[1], 1U), std::max(launch.block[2], 1U)},
          .shared_bytes = launch.shared_bytes};
}

lf_call read_call(const lf_call* given) {
  const lf_call call = read_versioned(given, "the call");
  check_flags(call.flags, 0, "the call");
  return call;
}

}  // namespace

lf_status lf_scan_build(lf_builder* builder, const lf_scan_desc* desc, lf_plan** out) {
  return build(builder, out, [&] {
    const lf_scan_desc given = read_versioned(desc, "the scan's description");
    check_flags(given.flags, LF_SCAN_EXCLUSIVE, "the scan's description");
    return runtime::scan_description{.fold = read_fold(*builder, given),
                                     .total = builder->iterators.optional(given.total, "the total"),
                                     .is_exclusive = (given.flags & LF_SCAN_EXCLUSIVE) != 0};
  });
}

lf_status lf_reduce_build(lf_builder* builder, const lf_reduce_desc* desc, lf_plan** out) {
  return build(builder, out, [&] {
    const lf_reduce_desc given = read_versioned(desc, "the reduce's description");
    check_flags(given.flags, 0, "the reduce's description");
    return read_fold(*builder, given);
  });
}

lf_status lf_transform_build(lf_builder* builder, const lf_transform_desc* desc, lf_plan** out) {
  return build(builder, out, [&] {
    const lf_transform_desc given = read_versioned(desc, "the transform's description");
    check_flags(given.flags, 0, "the transform's description");
    const auto inputs =
        checked_array(given.in, given.in_count, "the array of inputs", runtime::limits::transform_inputs);
    return runtime::transform_description{.inputs = builder->iterators.required(inputs, "an input"),
                                          .output = builder->iterators.required(given.out, "the output"),
                                          .function = builder->ops.required(given.op, "the op")};
  });
}

lf_status lf_kernel_build(lf_builder* builder, const lf_kernel_desc* desc, lf_plan** out) {
  return build(builder, out, [&] {
    const lf_kernel_desc given = read_versioned(desc, "the kernel's description");
    check_flags(given.flags, LF_KERNEL_COOPERATIVE, "the kernel's description");
    runtime::op body = runtime::kernel_body(given.entry, given.source);
    read_references(*builder, given, body);

    std::vector<runtime::kernel_parameter> parameters;
    for (const lf_parameter& each :
         checked_array(given.parameters, given.parameter_count, "the array of parameters",
                       runtime::limits::parameter_count)) {
      parameters.push_back(read_parameter(*builder, each));
    }
    return runtime::kernel_description{.body = builder->pieces.keep(std::move(body)),
                                       .parameters = std::move(parameters),
                                       .is_cooperative = (given.flags & LF_KERNEL_COOPERATIVE) != 0};
  });
}

void lf_plan_destroy(lf_plan* plan) { delete plan; }

lf_status lf_plan_scratch_bytes(const lf_plan* plan, const lf_call* call, size_t* out) {
  return guarded([&] {
    const runtime::plan& asked = non_null(plan, "the plan");
    non_null(out, "the result pointer") = asked.scratch_bytes(read_call(call).count);
  });
}

lf_status lf_plan_resident_blocks(const lf_plan* plan, const lf_call* call, uint32_t* out) {
  return guarded([&] {
    const runtime::plan& asked = non_null(plan, "the plan");
    const lf_call given = read_call(call);
    const runtime::launch_shape shape = read_launch(given.launch);
    non_null(out, "the result pointer") =
        asked.resident_blocks({.stream = given.stream, .scratch = {}, .shape = &shape});
  });
}

lf_status lf_plan_compute(const lf_plan* plan, const lf_call* call) {
  static_assert(sizeof(lf_arg) == sizeof(runtime::argument) &&
                offsetof(lf_arg, bytes) == offsetof(runtime::argument, bytes));
  return guarded([&] {
    const runtime::plan& chosen = non_null(plan, "the plan");
    const lf_call given = read_call(call);
    if (given.args == nullptr && given.arg_count > 0) runtime::refuse("the call's array of args is null");
    const runtime::launch_shape shape =
        given.launch != nullptr ? read_launch(given.launch) : runtime::launch_shape{};
    chosen.compute({.count = given.count,
                    .arguments = reinterpret_cast<const std::byte*>(given.args),
                    .argument_count = given.arg_count,
                    .stream = given.stream,
                    .scratch = {.data = given.scratch, .bytes = given.scratch_bytes},
                    .shape = given.launch != nullptr ? &shape : nullptr});
  });
}
