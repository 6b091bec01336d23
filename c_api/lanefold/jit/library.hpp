// The library as a whole: its version, its back ends, and what a plan is built for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <lanefold.h>
#include <lanefold/core/error.hpp>

namespace lanefold::jit {

// Throws the failure that a function of the C ABI has just returned.
inline void check(lf_status status) {
  if (status != LF_OK) throw error(static_cast<error_code>(status), lf_last_error());
}

// major * 10000 + minor * 100 + patch
inline std::uint32_t version() noexcept { return lf_version(); }

// How many times this process has run a compiler.
inline std::uint64_t compile_count() noexcept { return lf_compile_count(); }

enum class backend : std::uint32_t {
  cuda = LF_BACKEND_CUDA,
  host = LF_BACKEND_HOST,
  simulator = LF_BACKEND_SIMULATOR,
};

inline bool is_available(backend which) noexcept {
  return lf_backend_check(static_cast<std::uint32_t>(which)) == LF_OK;
}

// Throws, naming what is missing, unless the back end is available.
inline void require(backend which) { check(lf_backend_check(static_cast<std::uint32_t>(which))); }

struct target {
  jit::backend backend = jit::backend::cuda;
  std::string arch{};                  // "sm_90" or "compute_80" needs no GPU. Empty: the current device.
  std::string prelude{};               // Source that precedes every op.
  std::vector<std::string> options{};  // For the compiler, one argument each.
  bool tiny_tiles = false;             // Simulator only: small inputs span many tiles.
  std::uint32_t seed = 0;              // Simulator only: the order in which threads interleave.
  bool line_info = false;              // Profilers and sanitizers can name the line of an op. No slower.
  bool debug = false;                  // Not optimised, and a debugger can show an op's variables too.
  bool count_allocations = false;      // For plan::heap_counts.
  bool checked = false;                // Each call first looks for bad indices, offsets and bin edges.
};

}  // namespace lanefold::jit
