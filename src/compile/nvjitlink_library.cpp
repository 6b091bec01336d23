#include "compile/nvjitlink_library.hpp"

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "compile/toolkit.hpp"
#include "refuse.hpp"
#include "system/environment.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

shared_library open_nvjitlink(const nvrtc_library& compiler) {
  std::string failures;
  for (const std::string& path : nvjitlink_candidates(compiler.library.path(), compiler.version)) {
    if (auto library = shared_library::open(path, failures)) return std::move(*library);
  }
  fail(error_code::unavailable,
       "nvJitLink, which linked code needs, was not found: install the CUDA toolkit, or set "
       "LANEFOLD_NVJITLINK to the path of libnvJitLink.so",
       failures);
}

}  // namespace

// It must be no older than NVRTC, so the one that came with NVRTC is tried first.
std::vector<std::string> nvjitlink_candidates(const std::filesystem::path& nvrtc_file, int nvrtc_version) {
  if (const auto chosen = environment_variable("LANEFOLD_NVJITLINK")) return {*chosen};

  const std::string name = "libnvJitLink.so." + std::to_string(nvrtc_version / 100);
  const std::filesystem::path folder = nvrtc_file.parent_path();
  std::vector<std::string> paths = toolkit_library_paths({name});
  paths.insert(paths.begin(), {folder / name, folder / "../../nvjitlink/lib" / name});
  return paths;
}

nvjitlink_library::nvjitlink_library(shared_library loaded, int major_version) : library(std::move(loaded)) {
  // Every release keeps the names of the first of its major version.
  const auto bind = [&](auto*& function, const std::string& name) {
    library.bind(function, ("__nvJitLink" + name + "_" + std::to_string(major_version) + "_0").c_str());
  };
  bind(create, "Create");
  bind(destroy, "Destroy");
  bind(add_data, "AddData");
  bind(complete, "Complete");
  bind(cubin_size, "GetLinkedCubinSize");
  bind(cubin, "GetLinkedCubin");
  bind(ptx_size, "GetLinkedPtxSize");
  bind(ptx, "GetLinkedPtx");
  bind(error_log_size, "GetErrorLogSize");
  bind(error_log, "GetErrorLog");
  bind(info_log_size, "GetInfoLogSize");
  bind(info_log, "GetInfoLog");

  auto* get_version = library.find<result(unsigned*, unsigned*)>("nvJitLinkVersion");
  unsigned major = 0;
  unsigned minor = 0;
  if (get_version != nullptr && get_version(&major, &minor) == success) {
    version = static_cast<int>(major * 100 + minor);
  }
}

const nvjitlink_library& nvjitlink(const nvrtc_library& compiler) {
  static std::mutex mutex;
  const fork_safe_lock lock(mutex);
  // Never destroyed: other threads may still be linking while the process exits.
  static auto* const linkers = new std::map<const nvrtc_library*, nvjitlink_library>;
  if (const auto found = linkers->find(&compiler); found != linkers->end()) return found->second;
  return linkers->try_emplace(&compiler, open_nvjitlink(compiler), compiler.version / 100).first->second;
}

}  // namespace lanefold::runtime
