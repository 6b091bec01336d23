// NVRTC, loaded on first use. The declarations follow nvrtc.h, which a build need not have.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "describe/target.hpp"
#include "system/shared_library.hpp"

namespace lanefold::runtime {

struct nvrtc_library {
  using result = int;
  using program = struct opaque_program*;
  using size_getter = result(program, std::size_t*);
  using bytes_getter = result(program, char*);

  static constexpr result success = 0;
  static constexpr result out_of_memory = 1;
  static constexpr result invalid_option = 5;
  static constexpr result compilation_failed = 6;
  static constexpr result builtins_missing = 7;

  explicit nvrtc_library(shared_library loaded);

  [[nodiscard]] bool knows(const architecture& arch) const;

  shared_library library;
  std::optional<shared_library> builtins;
  int version = 0;                 // 1209 for 12.9.
  std::vector<int> architectures;  // Ascending.

  const char* (*error_string)(result) = nullptr;
  result (*create_program)(program*, const char* source, const char* name, int header_count,
                           const char* const* header_texts, const char* const* header_names) = nullptr;
  result (*destroy_program)(program*) = nullptr;
  result (*compile_program)(program, int option_count, const char* const* options) = nullptr;
  size_getter* log_size = nullptr;
  bytes_getter* log = nullptr;
  size_getter* ptx_size = nullptr;
  bytes_getter* ptx = nullptr;
  size_getter* cubin_size = nullptr;
  bytes_getter* cubin = nullptr;
  size_getter* lto_ir_size = nullptr;
  bytes_getter* lto_ir = nullptr;
};

// What to ask the loader for, best first.
std::vector<std::string> nvrtc_candidates();

// The first candidate that can build for `arch` what the driver can load, else the nearest to that. An
// architecture numbered 0 is any. Throws `unavailable`, with the places that it tried, and tries again at the
// next call.
const nvrtc_library& nvrtc(const architecture& arch = {});

}  // namespace lanefold::runtime
