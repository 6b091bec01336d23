#include "compile/compile.hpp"

#include <atomic>

#include "compile/host_compiler.hpp"
#include "compile/nvrtc_compiler.hpp"
#include "compile/nvrtc_library.hpp"

namespace lanefold::runtime {
namespace {

std::atomic<std::uint64_t> compiles{0};

}  // namespace

binary compile(const program& input) {
  ++compiles;
  return input.backend == backend_kind::cuda ? compile_with_nvrtc(input) : compile_for_host(input);
}

std::uint64_t compile_count() { return compiles; }

void require_compiler(backend_kind backend) {
  if (backend == backend_kind::cuda) {
    nvrtc();
  } else {
    find_host_compiler();
  }
}

}  // namespace lanefold::runtime
