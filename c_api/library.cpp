// The C ABI's questions about the library as a whole.

#include "builder_handle.hpp"
#include "compile/compile.hpp"
#include "launch/cuda_driver.hpp"
#include "launch/plan.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

uint32_t lf_version(void) {
  return LANEFOLD_VERSION_MAJOR * 10000 + LANEFOLD_VERSION_MINOR * 100 + LANEFOLD_VERSION_PATCH;
}

uint64_t lf_compile_count(void) { return runtime::compile_count(); }

lf_status lf_backend_check(uint32_t backend) {
  return guarded([&] {
    const runtime::backend_kind kind = checked_backend(backend);
    if (kind == runtime::backend_kind::cuda) runtime::driver();
    runtime::require_compiler(kind);
  });
}

lf_status lf_scalar_support(const lf_target* target, uint32_t scalar, uint32_t* out) {
  return guarded([&] {
    uint32_t& support = non_null(out, "the result pointer");
    const runtime::target where = read_target(target);
    const runtime::scalar_kind kind = checked_scalar(scalar);

    int gpu = 0;  // Older than any, for a CPU.
    if (where.backend == runtime::backend_kind::cuda) {
      gpu = where.arch ? where.arch->number : runtime::current_architecture();
    }
    constexpr int first_with_f16 = 53;
    constexpr int first_with_bf16 = 80;
    const bool is_emulated = (kind == runtime::scalar_kind::f16 && gpu < first_with_f16) ||
                             (kind == runtime::scalar_kind::bf16 && gpu < first_with_bf16);
    support = is_emulated ? LF_SUPPORT_EMULATED : LF_SUPPORT_NATIVE;
  });
}
