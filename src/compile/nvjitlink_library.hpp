// nvJitLink, loaded on first use. The declarations follow nvJitLink.h, which a build need not have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "compile/nvrtc_library.hpp"
#include "system/shared_library.hpp"

namespace lanefold::runtime {

struct nvjitlink_library {
  using result = int;
  using handle = struct opaque_link*;
  using size_getter = result(handle, std::size_t*);
  using bytes_getter = result(handle, char*);

  static constexpr result success = 0;

  enum input_type : int {
    cubin_input = 1,
    ptx_input,
    lto_ir_input,
    fatbin_input,
    object_input,
    archive_input
  };

  nvjitlink_library(shared_library loaded, int major_version);

  shared_library library;
  int version = 0;  // 1209 for 12.9. The oldest releases do not say.

  result (*create)(handle*, std::uint32_t option_count, const char* const* options) = nullptr;
  result (*destroy)(handle*) = nullptr;
  result (*add_data)(handle, input_type, const void* data, std::size_t bytes, const char* name) = nullptr;
  result (*complete)(handle) = nullptr;
  size_getter* cubin_size = nullptr;
  bytes_getter* cubin = nullptr;
  size_getter* ptx_size = nullptr;
  bytes_getter* ptx = nullptr;
  size_getter* error_log_size = nullptr;
  bytes_getter* error_log = nullptr;
  size_getter* info_log_size = nullptr;
  bytes_getter* info_log = nullptr;
};

// What to ask the loader for, best first.
std::vector<std::string> nvjitlink_candidates(const std::filesystem::path& nvrtc_file, int nvrtc_version);

// That of the compiler's major version. Throws `unavailable`, and tries again at the next call.
const nvjitlink_library& nvjitlink(const nvrtc_library& compiler);

}  // namespace lanefold::runtime
