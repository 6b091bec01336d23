// The C ABI's plans: building, inspecting and running them.

#include <memory>
#include <utility>

#include "algorithms/algorithms.hpp"
#include "builder_handle.hpp"
#include "launch/plan.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

struct lf_plan : runtime::plan {
  using plan::plan;
};

namespace {

// `generate` reads one algorithm's description. All that follows is the same for every algorithm.
template <class Generate>
lf_status build(lf_builder* builder, lf_plan** out, const Generate& generate) noexcept {
  return guarded([&] {
    non_null(out, "the result pointer") = nullptr;
    lf_builder& owner = non_null(builder, "the builder");
    if (owner.first_failure) std::rethrow_exception(std::exchange(owner.first_failure, nullptr));
    *out = std::make_unique<lf_plan>(owner.pieces.target(), generate()).release();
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
    return runtime::generate_scan(builder->pieces,
                                  {.fold = read_fold(*builder, given),
                                   .total = builder->iterators.optional(given.total, "the total"),
                                   .is_exclusive = (given.flags & LF_SCAN_EXCLUSIVE) != 0});
  });
}

lf_status lf_reduce_build(lf_builder* builder, const lf_reduce_desc* desc, lf_plan** out) {
  return build(builder, out, [&] {
    const lf_reduce_desc given = read_versioned(desc, "the reduce's description");
    check_flags(given.flags, 0, "the reduce's description");
    return runtime::generate_reduce(builder->pieces, read_fold(*builder, given));
  });
}

lf_status lf_transform_build(lf_builder* builder, const lf_transform_desc* desc, lf_plan** out) {
  return build(builder, out, [&] {
    const lf_transform_desc given = read_versioned(desc, "the transform's description");
    check_flags(given.flags, 0, "the transform's description");
    const auto inputs =
        checked_array(given.in, given.in_count, "the array of inputs", runtime::limits::transform_inputs);
    return runtime::generate_transform(builder->pieces,
                                       {.inputs = builder->iterators.required(inputs, "an input"),
                                        .output = builder->iterators.required(given.out, "the output"),
                                        .function = builder->ops.required(given.op, "the op")});
  });
}

void lf_plan_destroy(lf_plan* plan) { delete plan; }

lf_status lf_plan_inspect(const lf_plan* plan, uint32_t what, const char** text) {
  return guarded([&] {
    non_null(text, "the result pointer") = nullptr;
    const runtime::plan& inspected = non_null(plan, "the plan");
    switch (what) {
      case LF_INSPECT_SOURCE:
        *text = inspected.source().c_str();
        break;
      case LF_INSPECT_PTX:
        if (inspected.code().ptx.empty()) runtime::refuse("only a CUDA plan has PTX");
        *text = inspected.code().ptx.c_str();
        break;
      case LF_INSPECT_LOG:
        *text = inspected.code().log.c_str();
        break;
      default:
        runtime::fail(error_code::unsupported, "unknown thing to inspect: ", what);
    }
  });
}

lf_status lf_plan_scratch_bytes(const lf_plan* plan, const lf_call* call, size_t* out) {
  return guarded([&] {
    const runtime::plan& asked = non_null(plan, "the plan");
    non_null(out, "the result pointer") = asked.scratch_bytes(read_call(call).count);
  });
}

lf_status lf_plan_compute(const lf_plan* plan, const lf_call* call) {
  static_assert(sizeof(lf_arg) == sizeof(runtime::argument) &&
                offsetof(lf_arg, bytes) == offsetof(runtime::argument, bytes));
  return guarded([&] {
    const runtime::plan& chosen = non_null(plan, "the plan");
    const lf_call given = read_call(call);
    if (given.args == nullptr && given.arg_count > 0) runtime::refuse("the call's array of args is null");
    chosen.compute({.count = given.count,
                    .arguments = reinterpret_cast<const std::byte*>(given.args),
                    .argument_count = given.arg_count,
                    .stream = given.stream,
                    .scratch = {.data = given.scratch, .bytes = given.scratch_bytes}});
  });
}
