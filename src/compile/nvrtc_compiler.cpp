#include "compile/nvrtc_compiler.hpp"

#include <algorithm>
#include <array>

#include <lanefold/simt/tiling.hpp>

#include "compile/device_linker.hpp"
#include "compile/embedded_headers.hpp"
#include "compile/log.hpp"
#include "compile/nvrtc_library.hpp"
#include "compile/resource_report.hpp"
#include "compile/symbols.hpp"
#include "compile/toolkit.hpp"
#include "refuse.hpp"
#include "system/fork_guard.hpp"
#include "system/large_stack.hpp"
#include "text.hpp"

namespace lanefold::runtime {
namespace {

// NVRTC has none of these, and generate/op_vocabulary.hpp has already declared what ops want of them. They
// are given as empty, so that source which was written for a host compiler builds unchanged.
constexpr std::array predefined_headers{"cfloat",  "climits",  "cmath",  "cstddef",  "cstdint",
                                        "float.h", "limits.h", "math.h", "stddef.h", "stdint.h"};

// A quoted #include looks first beside the file that holds it, and the working directory is no part of a
// description. So source that has one is said to lie where nothing else can. --no-source-include would also
// stop the toolkit's headers from finding each other.
constexpr const char* empty_folder = "/dev/null";

// --minimal saves time by leaving out declarations that only headers such as CUB's need.
bool may_read_other_headers(const program& input) {
  const auto forces_include = [](const std::string& option) {
    return option.starts_with("-include") || option.starts_with("--pre-include");
  };
  return !input.user_includes.empty() || std::ranges::any_of(input.options, forces_include);
}

std::vector<std::string> options_for(const program& input, const architecture& arch) {
  const nvrtc_library& compiler = nvrtc(input.arch);
  std::vector<std::string> options{
      "--gpu-architecture=" + arch.name(),
      "--std=c++20",
      "--device-as-default-execution-space",
      "--diag-error=940",     // A missing return statement.
      "--diag-suppress=177",  // An unused definition.
  };
  if (!may_read_other_headers(input)) options.insert(options.end(), {"--no-source-include", "--minimal"});
  // The CUB of CUDA 12.9 warns of names that it uses itself.
  if (compiler.version < 1300) options.emplace_back("-DCCCL_IGNORE_DEPRECATED_API");
  // NVRTC's own cache would start the driver, which a build for a named architecture must not need.
  if (compiler.version >= 1209) options.emplace_back("--no-cache");
  if (contains(input.source, entry_of_phase(1)))
    options.push_back(concatenate("--split-compile=", detail::max_kernel_phases));
  if (input.debug == debug_level::lines) options.emplace_back("--generate-line-info");
  if (input.debug == debug_level::full) options.emplace_back("--device-debug");
  options.insert(options.end(), input.options.begin(), input.options.end());
  if (may_read_other_headers(input)) {
    for (const auto& folder : toolkit_include_folders(compiler.library.path())) {
      options.push_back("-I" + folder.string());
    }
  }
  return options;
}

// NVRTC from a wheel comes without any headers.
std::optional<std::filesystem::path> cub_folder(const nvrtc_library& compiler) {
  for (const std::filesystem::path& folder : toolkit_include_folders(compiler.library.path())) {
    std::error_code ignored;
    if (std::filesystem::exists(folder / "cub" / "version.cuh", ignored)) return folder;
  }
  return std::nullopt;
}

constexpr const char* missing_cub_advice =
    "CCCL's headers, which a sort for CUDA needs, were not found. Set CUDA_HOME to a CUDA toolkit, or "
    "install the wheels nvidia-cuda-cccl and nvidia-cuda-runtime (with -cu12 for CUDA 12)";

class compilation {
 public:
  compilation(const program& input, const std::string& source) : api_(nvrtc(input.arch)) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const embedded_header& header : embedded_headers()) {
      names.push_back(header.name);
      texts.push_back(header.text);
    }
    for (const char* name : predefined_headers) {
      names.push_back(name);
      texts.push_back("");
    }
    const std::filesystem::path folder = may_read_other_headers(input) ? empty_folder : "";
    check(api_.create_program(&handle_, source.c_str(), (folder / "generated").c_str(),
                              static_cast<int>(names.size()), texts.data(), names.data()));
  }
  compilation(const compilation&) = delete;
  compilation& operator=(const compilation&) = delete;
  ~compilation() { api_.destroy_program(&handle_); }

  nvrtc_library::result attempt(const std::vector<std::string>& options) {
    std::vector<const char*> arguments;
    arguments.reserve(options.size());
    for (const std::string& option : options) arguments.push_back(option.c_str());
    return api_.compile_program(handle_, static_cast<int>(arguments.size()), arguments.data());
  }

  resource_report run(const std::vector<std::string>& options) {
    const nvrtc_library::result outcome = attempt(options);
    resource_report report = read_resource_report(whole_log());
    report.other_lines = readable_log(without_folder(report.other_lines, empty_folder));
    check(outcome, report.other_lines);
    return report;
  }

  [[nodiscard]] std::string whole_log() const { return text(api_.log_size, api_.log); }
  [[nodiscard]] std::string ptx() const { return text(api_.ptx_size, api_.ptx); }
  [[nodiscard]] std::string cubin() const { return bytes(api_.cubin_size, api_.cubin); }
  [[nodiscard]] std::string lto_ir() const { return bytes(api_.lto_ir_size, api_.lto_ir); }

 private:
  void check(nvrtc_library::result outcome, const std::string& log = {}) const {
    switch (outcome) {
      case nvrtc_library::success:
        return;
      case nvrtc_library::compilation_failed:
        if (const auto faults = symbol_faults_in(log); faults && contains(log, "ptxas fatal")) {
          fail_to_link(*faults);
        }
        if (contains(log, "source file \"cub/") && !cub_folder(api_)) {
          fail(error_code::unavailable, missing_cub_advice, ":\n", log);
        }
        fail(error_code::compile_failed, "the source does not compile:\n", log);
      case nvrtc_library::invalid_option:
        fail(error_code::compile_failed, "NVRTC refuses an option:\n", log);
      case nvrtc_library::builtins_missing:
        fail(error_code::unavailable, "NVRTC cannot load its own libnvrtc-builtins:\n", log);
      case nvrtc_library::out_of_memory:
        fail(error_code::out_of_memory, "NVRTC ran out of memory");
      default:
        fail(error_code::compile_failed, "NVRTC failed with ", api_.error_string(outcome), "\n", log);
    }
  }

  std::string bytes(nvrtc_library::size_getter* get_size, nvrtc_library::bytes_getter* get_bytes) const {
    std::size_t size = 0;
    check(get_size(handle_, &size));
    std::string result(size, '\0');
    if (size > 0) check(get_bytes(handle_, result.data()));
    return result;
  }

  std::string text(nvrtc_library::size_getter* get_size, nvrtc_library::bytes_getter* get_bytes) const {
    std::string result = bytes(get_size, get_bytes);
    result.erase(result.find_last_not_of('\0') + 1);
    return result;
  }

  const nvrtc_library& api_;
  nvrtc_library::program handle_ = nullptr;
};

binary compile_whole(const program& input) {
  std::vector<std::string> options = options_for(input, input.arch);
  if (!input.arch.is_virtual) options.emplace_back("--ptxas-options=-v");
  compilation compiler(input, input.source);
  resource_report report = compiler.run(options);

  binary output;
  output.log = std::move(report.other_lines);
  output.resources = report.resources;
  output.ptx = compiler.ptx();
  output.cubin = compiler.cubin();
  require_entry(output.ptx, output.log);
  return output;
}

void require_supported(const architecture& arch) {
  const nvrtc_library& compiler = nvrtc(arch);
  if (compiler.knows(arch)) return;
  std::string names;
  for (const int number : compiler.architectures) names += " sm_" + std::to_string(number);
  fail(error_code::unsupported, "this NVRTC cannot build for the architecture ", arch.name(), "; it knows",
       names);
}

}  // namespace

binary compile_with_nvrtc(const program& input) {
  require_supported(input.arch);
  binary output;
  // NVRTC and nvJitLink hold locks of their own, and take them again as the thread ends.
  const fork_guard guard;
  run_on_large_stack([&] {
    share_fork_guard();
    output = input.links.empty() ? compile_whole(input) : compile_and_link(input);
  });
  return output;
}

std::filesystem::path find_cub_headers() {
  if (auto folder = cub_folder(nvrtc())) return std::move(*folder);
  fail(error_code::unavailable, missing_cub_advice);
}

compiled_unit compile_unit(const program& input, const std::string& source, unit_form form) {
  architecture arch = input.arch;
  arch.is_virtual = true;  // The linker makes the machine code.
  std::vector<std::string> options = options_for(input, arch);
  options.emplace_back("--relocatable-device-code=true");
  if (form == unit_form::lto_ir) {
    std::erase(options, "--device-debug");  // The two exclude each other.
    options.emplace_back("--dlink-time-opt");
  }
  compilation compiler(input, source);
  std::string log = compiler.run(options).other_lines;
  return {.code = form == unit_form::lto_ir ? compiler.lto_ir() : compiler.ptx(), .log = std::move(log)};
}

std::string diagnose_unit(const program& input, const std::string& source) {
  std::vector<std::string> options = options_for(input, input.arch);
  options.emplace_back("--relocatable-device-code=true");
  compilation compiler(input, source);
  compiler.attempt(options);
  return compiler.whole_log();
}

void require_entry(const std::string& ptx, const std::string& log) {
  if (ptx.find(std::string(".entry ") + entry_name) != std::string::npos) return;
  fail(error_code::compile_failed, "NVRTC made no kernel: check the options and macros\n", log);
}

architecture best_architecture_for(int device_architecture, const std::vector<int>& known) {
  const auto newer = std::ranges::upper_bound(known, device_architecture);
  const int number = newer == known.begin() ? device_architecture : *(newer - 1);
  return {.number = number, .suffix = {}, .is_virtual = number != device_architecture};
}

}  // namespace lanefold::runtime
