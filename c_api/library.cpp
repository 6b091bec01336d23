// The C ABI's questions about the library as a whole.

#include "builder_handle.hpp"
#include "compile/compile.hpp"
#include "launch/cuda_driver.hpp"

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
    runtime::compiler_identity(kind);
  });
}
