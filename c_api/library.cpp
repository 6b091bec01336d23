// The C ABI's questions about the library as a whole.

#include "builder_handle.hpp"
#include "compile/compile.hpp"
#include "compile/disassembler.hpp"
#include "compile/host_compiler.hpp"
#include "compile/nvjitlink_library.hpp"
#include "compile/nvrtc_compiler.hpp"
#include "compile/nvrtc_library.hpp"
#include "launch/plan.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

struct found_tool {
  std::string path;
  int version = 0;  // 1209 for 12.9.
};

found_tool find_tool(uint32_t tool) {
  switch (tool) {
    case LF_TOOL_HOST_COMPILER:
      return {runtime::find_host_compiler()};
    case LF_TOOL_NVRTC:
      return {runtime::nvrtc().library.path(), runtime::nvrtc().version};
    case LF_TOOL_NVJITLINK: {
      const runtime::nvjitlink_library& linker = runtime::nvjitlink(runtime::nvrtc());
      return {linker.library.path(), linker.version};
    }
    case LF_TOOL_CUB_HEADERS:
      return {runtime::find_cub_headers()};
    case LF_TOOL_NVDISASM:
      return {runtime::find_nvdisasm()};
    default:
      runtime::fail(error_code::unsupported, "unknown tool ", tool);
  }
}

}  // namespace

uint32_t lf_version(void) {
  return LANEFOLD_VERSION_MAJOR * 10000 + LANEFOLD_VERSION_MINOR * 100 + LANEFOLD_VERSION_PATCH;
}

uint64_t lf_compile_count(void) { return runtime::compile_count(); }

lf_status lf_backend_check(uint32_t backend) {
  return guarded([&] {
    const runtime::backend_kind kind = checked_backend(backend);
    if (kind == runtime::backend_kind::cuda) runtime::architecture_to_build({});
    runtime::require_compiler(kind);
  });
}

lf_status lf_tool_query(uint32_t tool, lf_tool_info* out) {
  return guarded([&] {
    non_null(out, "the result");
    thread_local found_tool found;
    found = find_tool(tool);
    const lf_tool_info info{.size = sizeof info,
                            .version = static_cast<uint32_t>(found.version) * 100,
                            .path = found.path.c_str()};
    write_versioned(out, "the result", info);
  });
}

lf_status lf_scalar_support(const lf_target* target, uint32_t scalar, uint32_t* out) {
  return guarded(target, [&] {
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
