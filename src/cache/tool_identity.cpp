#include "cache/tool_identity.hpp"

#include "cache/cpu_identity.hpp"
#include "cache/encoding.hpp"
#include "cache/remembered_library.hpp"
#include "compile/host_compiler.hpp"
#include "compile/nvjitlink_library.hpp"
#include "compile/nvrtc_library.hpp"
#include "compile/toolkit.hpp"

namespace lanefold::runtime {
namespace {

library_facts ask_nvrtc() {
  const nvrtc_library& loaded = nvrtc();
  return {.file = loaded.library.path(), .version = loaded.version, .architectures = loaded.architectures};
}

remembered_library& remembered_nvrtc() {
  // Never destroyed: other threads may still be building while the process exits.
  static auto* const remembered = new remembered_library(nvrtc_candidates, ask_nvrtc);
  return *remembered;
}

std::vector<std::string> candidates_beside_nvrtc() {
  const library_facts compiler = remembered_nvrtc().facts();
  return nvjitlink_candidates(compiler.file, compiler.version);
}

library_facts ask_nvjitlink() { return {.file = nvjitlink().library.path()}; }

remembered_library& remembered_nvjitlink() {
  static auto* const remembered = new remembered_library(candidates_beside_nvrtc, ask_nvjitlink);
  return *remembered;
}

}  // namespace

std::string tool_identity(const program& input) {
  encoder identity;
  std::filesystem::path nvrtc_file;
  if (input.backend == backend_kind::cuda) {
    const library_facts compiler = remembered_nvrtc().facts();
    nvrtc_file = compiler.file;
    identity.u32(static_cast<std::uint32_t>(compiler.version));
    identity.string(compiler.stamp);
    if (!input.links.empty()) identity.string(remembered_nvjitlink().facts().stamp);
  } else {
    const std::filesystem::path compiler = find_host_compiler();
    identity.string(compiler.filename().native());  // A wrapper such as ccache goes by the name of its link.
    identity.string(file_stamp(compiler));
    identity.string(cpu_identity());
  }
  // The toolkit's headers are too many to read, but installing others changes their folders.
  if (!input.user_includes.empty()) {
    for (const auto& folder : toolkit_include_folders(nvrtc_file)) identity.string(file_stamp(folder));
  }
  return identity.take();
}

std::vector<int> nvrtc_architectures() { return remembered_nvrtc().facts().architectures; }

void confirm_tools(const program& input) {
  if (input.backend != backend_kind::cuda) return;
  remembered_nvrtc().confirm();
  if (!input.links.empty()) remembered_nvjitlink().confirm();
}

}  // namespace lanefold::runtime
