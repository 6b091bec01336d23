#include "compile/nvrtc_library.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "compile/driver_version.hpp"
#include "compile/toolkit.hpp"
#include "refuse.hpp"
#include "system/environment.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

// The CCCL headers of earlier releases do not compile beside ours.
constexpr int oldest_version = 1206;

// Null, with a line added to `failures`, if the candidate is missing or of no use.
std::unique_ptr<nvrtc_library> open_nvrtc(const std::string& path, std::string& failures) {
  std::optional<shared_library> library = shared_library::open_for_good(path, failures);
  if (!library) return nullptr;
  try {
    return std::make_unique<nvrtc_library>(std::move(*library));
  } catch (const error& failure) {
    failures.append("\n  ").append(path).append(": ").append(failure.what());
    return nullptr;
  }
}

// Knowing the architecture comes first, as code that the driver cannot load can still be saved for another.
int merit_of(const nvrtc_library& compiler, const architecture& arch) {
  return (compiler.knows(arch) ? 2 : 0) + (driver_loads(compiler.version, arch) ? 1 : 0);
}
constexpr int full_merit = 3;

std::unique_ptr<nvrtc_library> choose_nvrtc(const architecture& arch) {
  std::unique_ptr<nvrtc_library> best;
  std::string failures;
  for (const std::string& path : nvrtc_candidates()) {
    std::unique_ptr<nvrtc_library> next = open_nvrtc(path, failures);
    if (next && (!best || merit_of(*next, arch) > merit_of(*best, arch))) best = std::move(next);
    if (best && merit_of(*best, arch) == full_merit) break;
  }
  if (best) return best;
  fail(error_code::unavailable,
       "NVRTC was not found: install the CUDA toolkit, 12.6 or later, or set LANEFOLD_NVRTC to the path of "
       "libnvrtc.so",
       failures);
}

}  // namespace

std::vector<std::string> nvrtc_candidates() {
  std::vector<std::string> usual = toolkit_library_paths({"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"});
  if (!environment_variable("LANEFOLD_NVRTC")) return usual;
  std::vector<std::string> paths;
  for (const std::string& path : folders_in_variable("LANEFOLD_NVRTC")) {
    if (path.empty()) {
      paths.insert(paths.end(), usual.begin(), usual.end());
    } else {
      paths.push_back(path);
    }
  }
  return paths;
}

nvrtc_library::nvrtc_library(shared_library loaded) : library(std::move(loaded)) {
  auto* get_version = library.find<result(int*, int*)>("nvrtcVersion");
  int major = 0;
  int minor = 0;
  if (get_version == nullptr || get_version(&major, &minor) != success) {
    fail(error_code::unavailable, "this library is not NVRTC");
  }
  version = major * 100 + minor;
  if (version < oldest_version) {
    fail(error_code::unavailable, "NVRTC ", major, ".", minor, " is too old");
  }

  // NVRTC asks the loader for this companion by bare name, which fails outside the loader's path.
  const std::string companion = "libnvrtc-builtins.so." + std::to_string(major) + "." + std::to_string(minor);
  std::string left_to_nvrtc;
  builtins =
      shared_library::open(std::filesystem::path(library.name()).replace_filename(companion), left_to_nvrtc);

  library.bind(error_string, "nvrtcGetErrorString");
  library.bind(create_program, "nvrtcCreateProgram");
  library.bind(destroy_program, "nvrtcDestroyProgram");
  library.bind(compile_program, "nvrtcCompileProgram");
  library.bind(log_size, "nvrtcGetProgramLogSize");
  library.bind(log, "nvrtcGetProgramLog");
  library.bind(ptx_size, "nvrtcGetPTXSize");
  library.bind(ptx, "nvrtcGetPTX");
  library.bind(cubin_size, "nvrtcGetCUBINSize");
  library.bind(cubin, "nvrtcGetCUBIN");
  library.bind(lto_ir_size, "nvrtcGetLTOIRSize");
  library.bind(lto_ir, "nvrtcGetLTOIR");

  result (*count_architectures)(int*) = nullptr;
  result (*list_architectures)(int*) = nullptr;
  library.bind(count_architectures, "nvrtcGetNumSupportedArchs");
  library.bind(list_architectures, "nvrtcGetSupportedArchs");
  int count = 0;
  if (count_architectures(&count) != success || count <= 0) {
    fail(error_code::unavailable, "NVRTC ", major, ".", minor, " lists no architecture");
  }
  architectures.resize(static_cast<std::size_t>(count));
  list_architectures(architectures.data());
  std::ranges::sort(architectures);
}

bool nvrtc_library::knows(const architecture& arch) const {
  return arch.number == 0 || std::ranges::binary_search(architectures, arch.number);
}

const nvrtc_library& nvrtc(const architecture& arch) {
  static std::mutex mutex;
  const fork_safe_lock lock(mutex);
  // Never destroyed: other threads may still be compiling while the process exits.
  static auto* const chosen = new std::map<std::string, std::unique_ptr<nvrtc_library>>;
  std::unique_ptr<nvrtc_library>& compiler = (*chosen)[arch.name()];
  if (!compiler) compiler = choose_nvrtc(arch);
  return *compiler;
}

}  // namespace lanefold::runtime
