#include "compile/nvrtc_library.hpp"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <string>

#include "compile/toolkit.hpp"
#include "refuse.hpp"
#include "system/environment.hpp"

namespace lanefold::runtime {
namespace {

// The CCCL headers of earlier releases do not compile beside ours.
constexpr int oldest_version = 1206;

shared_library open_nvrtc() {
  std::string failures;
  for (const std::string& path : nvrtc_candidates()) {
    if (auto library = shared_library::open(path, failures)) return std::move(*library);
  }
  fail(error_code::unavailable,
       "NVRTC was not found: install the CUDA toolkit, or set LANEFOLD_NVRTC to the path of libnvrtc.so",
       failures);
}

}  // namespace

std::vector<std::string> nvrtc_candidates() {
  if (const auto chosen = environment_variable("LANEFOLD_NVRTC")) return {*chosen};
  return toolkit_library_paths({"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"});
}

nvrtc_library::nvrtc_library(shared_library loaded) : library(std::move(loaded)) {
  auto* get_version = library.find<result(int*, int*)>("nvrtcVersion");
  int major = 0;
  int minor = 0;
  if (get_version == nullptr || get_version(&major, &minor) != success) {
    fail(error_code::unavailable, "the library found for NVRTC is not NVRTC: check LANEFOLD_NVRTC");
  }
  version = major * 100 + minor;
  if (version < oldest_version) {
    fail(error_code::unavailable, "NVRTC ", major, ".", minor,
         " is too old: install CUDA 12.6 or later, or set LANEFOLD_NVRTC to the path of a newer libnvrtc.so");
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

const nvrtc_library& nvrtc() {
  // Never destroyed: other threads may still be compiling while the process exits.
  static const nvrtc_library* loaded = nullptr;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (loaded == nullptr) loaded = new nvrtc_library(open_nvrtc());
  return *loaded;
}

}  // namespace lanefold::runtime
