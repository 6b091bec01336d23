#include "cache/tool_identity.hpp"

#include <map>

#include "cache/cpu_identity.hpp"
#include "cache/encoding.hpp"
#include "cache/remembered_library.hpp"
#include "compile/driver_version.hpp"
#include "compile/host_compiler.hpp"
#include "compile/nvjitlink_library.hpp"
#include "compile/nvrtc_compiler.hpp"
#include "compile/nvrtc_library.hpp"
#include "compile/toolkit.hpp"
#include "refuse.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

// The tools that are chosen for one architecture.
struct remembered_tools {
  explicit remembered_tools(const architecture& arch)
      : compiler(purpose_of_nvrtc(arch), nvrtc_candidates, [arch] { return ask_nvrtc(arch); }),
        linker(
            arch.name(), [this] { return candidates_beside_nvrtc(); },
            [arch] { return ask_nvjitlink(arch); }) {}

  // An NVRTC whose code the driver cannot load is passed over, so another driver may choose another.
  static std::string purpose_of_nvrtc(const architecture& arch) {
    return arch.name() + " under " + std::to_string(driver_version().value_or(0));
  }

  static library_facts ask_nvrtc(const architecture& arch) {
    const nvrtc_library& loaded = nvrtc(arch);
    return {.file = loaded.library.path(), .version = loaded.version, .architectures = loaded.architectures};
  }

  static library_facts ask_nvjitlink(const architecture& arch) {
    return {.file = nvjitlink(nvrtc(arch)).library.path()};
  }

  std::vector<std::string> candidates_beside_nvrtc() {
    const library_facts facts = compiler.facts();
    return nvjitlink_candidates(facts.file, facts.version);
  }

  remembered_library compiler;
  remembered_library linker;
};

remembered_tools& tools_for(const architecture& arch) {
  static std::mutex mutex;
  const fork_safe_lock lock(mutex);
  // Never destroyed: other threads may still be building while the process exits.
  static auto* const tools = new std::map<std::string, remembered_tools>;
  return tools->try_emplace(arch.name(), arch).first->second;
}

std::string version_text(int version) {
  return std::to_string(version / 100) + "." + std::to_string(version % 100);
}

}  // namespace

std::string tool_identity(const program& input) {
  encoder identity;
  std::filesystem::path nvrtc_file;
  if (input.backend == backend_kind::cuda) {
    const library_facts compiler = tools_for(input.arch).compiler.facts();
    nvrtc_file = compiler.file;
    identity.u32(static_cast<std::uint32_t>(compiler.version));
    identity.string(compiler.stamp);
    if (!input.links.empty()) identity.string(tools_for(input.arch).linker.facts().stamp);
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

architecture architecture_for_device(int device) {
  const architecture own{.number = device, .suffix = {}, .is_virtual = false};
  library_facts compiler = tools_for(own).compiler.facts();
  // One that is older may not know the device, but its PTX will serve.
  if (!driver_loads(compiler.version, own)) compiler = tools_for({}).compiler.facts();

  architecture arch = best_architecture_for(device, compiler.architectures);
  if (!driver_loads(compiler.version, arch)) {
    const std::string newest = version_text(driver_version().value_or(0));
    fail(error_code::unavailable, "NVRTC ", version_text(compiler.version),
         " is too new for this driver, which supports CUDA ", newest,
         ": update the driver, or install the NVRTC of CUDA ", newest);
  }
  return arch;
}

void confirm_tools(const program& input) {
  if (input.backend != backend_kind::cuda) return;
  tools_for(input.arch).compiler.confirm();
  if (!input.links.empty()) tools_for(input.arch).linker.confirm();
}

}  // namespace lanefold::runtime
