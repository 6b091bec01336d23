#include "compile/nvrtc_compiler.hpp"

#include <algorithm>
#include <array>

#include "compile/embedded_headers.hpp"
#include "compile/log.hpp"
#include "compile/nvrtc_library.hpp"
#include "refuse.hpp"
#include "system/large_stack.hpp"

namespace lanefold::runtime {
namespace {

// NVRTC has none of these, and generate/op_vocabulary.hpp has already declared what ops want of them. They
// are given as empty, so that source which was written for a host compiler builds unchanged.
constexpr std::array predefined_headers{"cfloat",  "climits",  "cmath",  "cstddef",  "cstdint",
                                        "float.h", "limits.h", "math.h", "stddef.h", "stdint.h"};

// --minimal saves time by leaving out declarations that only headers such as CUB's need.
bool may_read_other_headers(const program& input) {
  const auto forces_include = [](const std::string& option) {
    return option.starts_with("-include") || option.starts_with("--pre-include");
  };
  return !input.user_includes.empty() || std::ranges::any_of(input.options, forces_include);
}

std::vector<std::string> options_for(const program& input) {
  std::vector<std::string> options{
      "--gpu-architecture=" + input.arch.name(),
      "--std=c++20",
      "--device-as-default-execution-space",
      "--no-source-include",  // The working directory is no part of a description.
      "--diag-error=940",     // A missing return statement.
      "--diag-suppress=177",  // An unused definition.
  };
  if (nvrtc().version >= 1204 && !may_read_other_headers(input)) options.emplace_back("--minimal");
  // NVRTC's own cache would start the driver, which a build for a named architecture must not need.
  if (nvrtc().version >= 1209) options.emplace_back("--no-cache");
  options.insert(options.end(), input.options.begin(), input.options.end());
  return options;
}

class compilation {
 public:
  explicit compilation(const std::string& source) {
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
    check(api_.create_program(&handle_, source.c_str(), "generated", static_cast<int>(names.size()),
                              texts.data(), names.data()));
  }
  compilation(const compilation&) = delete;
  compilation& operator=(const compilation&) = delete;
  ~compilation() { api_.destroy_program(&handle_); }

  binary run(const std::vector<std::string>& options) {
    std::vector<const char*> arguments;
    arguments.reserve(options.size());
    for (const std::string& option : options) arguments.push_back(option.c_str());
    const auto outcome = api_.compile_program(handle_, static_cast<int>(arguments.size()), arguments.data());

    binary output;
    output.log = readable_log(text(api_.log_size, api_.log));
    check(outcome, output.log);
    output.ptx = text(api_.ptx_size, api_.ptx);
    output.cubin = bytes(api_.cubin_size, api_.cubin);
    return output;
  }

 private:
  void check(nvrtc_library::result outcome, const std::string& log = {}) const {
    switch (outcome) {
      case nvrtc_library::success:
        return;
      case nvrtc_library::compilation_failed:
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
    if (result.ends_with('\0')) result.pop_back();
    return result;
  }

  const nvrtc_library& api_ = nvrtc();
  nvrtc_library::program handle_ = nullptr;
};

}  // namespace

binary compile_with_nvrtc(const program& input) {
  binary output;
  run_on_large_stack([&] { output = compilation(input.source).run(options_for(input)); });
  if (output.ptx.find(std::string(".entry ") + entry_name) == std::string::npos) {
    fail(error_code::compile_failed, "NVRTC made no kernel: check the options and macros\n", output.log);
  }
  return output;
}

void require_supported(const architecture& arch) {
  const std::vector<int>& known = nvrtc().architectures;
  if (std::ranges::binary_search(known, arch.number)) return;
  std::string names;
  for (const int number : known) names += " sm_" + std::to_string(number);
  fail(error_code::unsupported, "this NVRTC cannot build for the architecture ", arch.name(), "; it knows",
       names);
}

architecture best_architecture_for(int device_architecture) {
  const std::vector<int>& known = nvrtc().architectures;
  const auto newer = std::ranges::upper_bound(known, device_architecture);
  const int number = newer == known.begin() ? device_architecture : *(newer - 1);
  return {.number = number, .suffix = {}, .is_virtual = number != device_architecture};
}

}  // namespace lanefold::runtime
