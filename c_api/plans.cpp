// The C ABI's plans, once they are built.

#include <lanefold/backends/interruption.hpp>

#include "boundary.hpp"
#include "plan_handle.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

runtime::launch_shape read_launch(const lf_launch* given) {
  const lf_launch launch = read_versioned(given, "the launch");
  return {.grid = {launch.grid[0], std::max(launch.grid[1], 1U), std::max(launch.grid[2], 1U)},
          .block = {launch.block[0], std::max(launch.block[1], 1U), std::max(launch.block[2], 1U)},
          .shared_bytes = launch.shared_bytes};
}

allocator read_allocator(const lf_allocator* given) {
  if (given == nullptr) return {};
  const lf_allocator source = read_versioned(given, "the allocator");
  check_flags(source.flags, 0, "the allocator");
  return {source.allocate, source.deallocate, source.context};
}

lf_call read_call(const lf_call* given) {
  const lf_call call = read_versioned(given, "the call");
  check_flags(call.flags, LF_CALL_WAIT | LF_CALL_LAYOUTS_CHECKED, "the call");
  return call;
}

runtime::call with_arguments(const lf_call& given) {
  static_assert(sizeof(lf_arg) == sizeof(runtime::argument) &&
                offsetof(lf_arg, bytes) == offsetof(runtime::argument, bytes));
  if (given.args == nullptr && given.arg_count > 0) runtime::refuse("the call's array of args is null");
  return {.count = given.count,
          .arguments = reinterpret_cast<const std::byte*>(given.args),
          .argument_count = given.arg_count,
          .stream = given.stream,
          .scratch = {.data = given.scratch, .bytes = given.scratch_bytes},
          .memory = read_allocator(given.allocator),
          .waits_for_faults = (given.flags & LF_CALL_WAIT) != 0,
          .vouches_for_layouts = (given.flags & LF_CALL_LAYOUTS_CHECKED) != 0};
}

}  // namespace

void lf_plan_destroy(lf_plan* plan) { delete plan; }

lf_status lf_plan_scratch_bytes(const lf_plan* plan, const lf_call* call, size_t* out) {
  return guarded(call, [&] {
    const runtime::plan& asked = non_null(plan, "the plan");
    non_null(out, "the result pointer") = asked.scratch_bytes(with_arguments(read_call(call)));
  });
}

lf_status lf_plan_resident_blocks(const lf_plan* plan, const lf_call* call, uint32_t* out) {
  return guarded(call, [&] {
    const runtime::plan& asked = non_null(plan, "the plan");
    const lf_call given = read_call(call);
    const runtime::launch_shape shape = read_launch(given.launch);
    non_null(out, "the result pointer") =
        asked.resident_blocks({.stream = given.stream, .scratch = {}, .shape = &shape});
  });
}

lf_status lf_plan_compute(const lf_plan* plan, const lf_call* call) {
  return guarded(call, [&] {
    const runtime::plan& chosen = non_null(plan, "the plan");
    const lf_call given = read_call(call);
    runtime::call whole = with_arguments(given);
    runtime::launch_shape shape{};
    if (given.launch != nullptr) {
      shape = read_launch(given.launch);
      whole.shape = &shape;
    }
    const detail::interruption_scope scope({given.should_stop, given.user_data});
    chosen.compute(whole);
  });
}
