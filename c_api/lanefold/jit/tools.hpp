// The compilers and other tools that the library finds on this machine.
#pragma once

#include <cstdint>
#include <filesystem>

#include <lanefold.h>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/library.hpp>

namespace lanefold::jit {

enum class tool : std::uint32_t {
  host_compiler = LF_TOOL_HOST_COMPILER,  // For the host and the simulator.
  nvrtc = LF_TOOL_NVRTC,
  nvjitlink = LF_TOOL_NVJITLINK,      // For linked code on CUDA.
  cub_headers = LF_TOOL_CUB_HEADERS,  // For merge sorts on CUDA.
  nvdisasm = LF_TOOL_NVDISASM,        // For plan::sass.
};

struct tool_info {
  std::filesystem::path path;
  std::uint32_t version;  // In the form of jit::version, or 0 if it is not known.
};

// The tool that would be used. Throws, saying how to get one, if there is none. It needs no GPU.
[[nodiscard]] inline tool_info query_tool(tool which) {
  auto info = detail::sized<lf_tool_info>();
  check(lf_tool_query(static_cast<std::uint32_t>(which), &info));
  return {.path = info.path, .version = info.version};
}

}  // namespace lanefold::jit
