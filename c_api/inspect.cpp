// The C ABI's questions about a plan.

#include "boundary.hpp"
#include "builder_handle.hpp"
#include "launch/slot_types.hpp"
#include "plan_handle.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

const std::string& ptx_of(const runtime::plan& plan) {
  if (plan.code().ptx.empty()) runtime::refuse("only a CUDA plan has PTX");
  return plan.code().ptx;
}

const std::string& linked_ptx_of(const runtime::plan& plan) {
  const std::string& before_linking = ptx_of(plan);
  if (!plan.has_linked_code()) return before_linking;
  if (plan.code().linked_ptx.empty()) {
    runtime::fail(
        error_code::unsupported,
        "there is PTX after LTO only if all linked code is source or LTO-IR, and not in a debug build");
  }
  return plan.code().linked_ptx;
}

void require_machine_code(const runtime::plan& plan) {
  if (!plan.code().cubin.empty()) return;
  runtime::refuse("the plan has no GPU machine code: only a CUDA plan for an sm_ architecture does");
}

const std::string& text_of(const runtime::plan& plan, std::uint32_t what) {
  switch (what) {
    case LF_INSPECT_SOURCE:
      return plan.source();
    case LF_INSPECT_PTX:
      return ptx_of(plan);
    case LF_INSPECT_LOG:
      return plan.code().log;
    case LF_INSPECT_LINKED_PTX:
      return linked_ptx_of(plan);
    case LF_INSPECT_SASS:
      require_machine_code(plan);
      return plan.sass();
    default:
      runtime::fail(error_code::unsupported, "unknown thing to inspect: ", what);
  }
}

}  // namespace

lf_status lf_plan_backend(const lf_plan* plan, uint32_t* out) {
  return guarded([&] {
    const runtime::backend_kind backend = non_null(plan, "the plan").described().pieces->target().backend;
    non_null(out, "the result pointer") = static_cast<uint32_t>(backend);
  });
}

lf_status lf_plan_check_slot(const lf_plan* plan, lf_slot slot, uint32_t kind, lf_builder* builder,
                             const lf_type* item) {
  return with_builder(builder, [&](const lf_builder& owner) {
    if (kind < LF_SLOT_VALUE || kind > LF_SLOT_READ_ONLY_BUFFER) {
      runtime::fail(error_code::unsupported, "unknown kind of arg ", kind);
    }
    runtime::check_slot_type(non_null(plan, "the plan").contract(), slot,
                             {.item = &owner.types.required(item, "the item type"),
                              .is_buffer = kind != LF_SLOT_VALUE,
                              .is_writable = kind == LF_SLOT_BUFFER});
  });
}

lf_status lf_plan_is_stale(const lf_plan* plan, uint32_t* out) {
  return guarded(
      [&] { non_null(out, "the result pointer") = non_null(plan, "the plan").is_stale() ? 1 : 0; });
}

lf_status lf_plan_inspect(const lf_plan* plan, uint32_t what, const char** text) {
  return guarded([&] {
    non_null(text, "the result pointer") = nullptr;
    *text = text_of(non_null(plan, "the plan"), what).c_str();
  });
}

lf_status lf_plan_resources(const lf_plan* plan, lf_resources* out) {
  return guarded([&] {
    require_machine_code(non_null(plan, "the plan"));
    const runtime::kernel_resources& used = plan->code().resources;
    write_versioned(out, "the struct for resources",
                    {.size = 0,
                     .registers = used.registers,
                     .shared_bytes = used.shared_bytes,
                     .local_bytes = used.local_bytes,
                     .spill_store_bytes = used.spill_store_bytes,
                     .spill_load_bytes = used.spill_load_bytes});
  });
}

lf_status lf_plan_heap_counts(const lf_plan* plan, void* stream, lf_heap_counts* out) {
  return guarded([&] {
    const runtime::heap_counts counts = non_null(plan, "the plan").read_heap_counts(stream);
    write_versioned(out, "the struct for heap counts",
                    {.size = 0,
                     .reserved = 0,
                     .allocations = counts.allocations,
                     .frees = counts.frees,
                     .failures = counts.failures});
  });
}
