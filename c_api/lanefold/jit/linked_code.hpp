// Linked code: the functions and variables that an op or a kernel only declares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <lanefold.h>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/callbacks.hpp>

namespace lanefold::jit {

// It follows whatever needs it into every plan, where equal code is linked once.
class linked_code : public detail::description<lf_code> {
 public:
  using description::description;
};

// CUDA links every kind, and inlines source and LTO-IR. The host and the simulator link source.
enum class code_kind : std::uint32_t {
  source = LF_CODE_SOURCE,    // .cu, .cpp
  ptx = LF_CODE_PTX,          // .ptx: this and the next four come from nvcc -rdc=true.
  cubin = LF_CODE_CUBIN,      // .cubin
  fatbin = LF_CODE_FATBIN,    // .fatbin
  object = LF_CODE_OBJECT,    // .o
  archive = LF_CODE_ARCHIVE,  // .a
  lto_ir = LF_CODE_LTO_IR,    // .ltoir: from NVRTC or nvcc with -dlto.
};

struct code_options {
  std::string name{};               // For messages and debuggers.
  std::vector<linked_code> code{};  // Other code that this code needs.
  bool cooperative = false;         // It synchronises the grid, so only a custom kernel can link it.

  // Runs once for each plan and device, before the plan's first work there. What it throws leaves the build
  // or the compute call that loaded the module.
  module_callback set_up{};

  // Runs when the last copy of the plan goes, after its work. What it throws is dropped.
  module_callback tear_down{};
};

namespace detail {

// Either a file or bytes. A kind of 0 goes by the file's extension.
struct code_origin {
  std::uint32_t kind = 0;
  std::string path{};
  std::string bytes{};
};

inline linked_code describe_code(code_origin origin, code_options options) {
  const auto user_data = std::make_shared<callbacks>(std::move(options.set_up), std::move(options.tear_down));
  return linked_code([user_data, origin = std::move(origin), options = std::move(options)](builder& builder) {
    const std::vector<const lf_code*> needed = builder.make(options.code);
    auto desc = sized<lf_code_desc>();
    if (options.cooperative) desc.flags |= LF_CODE_COOPERATIVE;
    desc.kind = origin.kind;
    desc.path = c_string_or_null(origin.path);
    if (origin.path.empty()) desc.data = origin.bytes.data();
    desc.bytes = origin.bytes.size();
    desc.name = c_string_or_null(options.name);
    desc.code = needed.data();
    desc.code_count = needed.size();
    if (!user_data->empty()) {
      desc.set_up = run_set_up;
      desc.tear_down = run_tear_down;
      desc.user_data = builder.keep_for_plan(user_data);
    }
    return lf_code_create(builder.get(), &desc);
  });
}

}  // namespace detail

// Source that is compiled on its own, with the target's options but not its prelude.
inline linked_code code_from_source(std::string source, code_options options = {}) {
  return detail::describe_code({.kind = LF_CODE_SOURCE, .bytes = std::move(source)}, std::move(options));
}

// The bytes are copied.
inline linked_code code_from_memory(code_kind kind, std::span<const std::byte> bytes,
                                    code_options options = {}) {
  std::string copy(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return detail::describe_code({.kind = static_cast<std::uint32_t>(kind), .bytes = std::move(copy)},
                               std::move(options));
}

// Each build reads the file afresh.
inline linked_code code_from_file(code_kind kind, const std::filesystem::path& path,
                                  code_options options = {}) {
  return detail::describe_code({.kind = static_cast<std::uint32_t>(kind), .path = path}, std::move(options));
}

// The file's extension gives its kind.
inline linked_code code_from_file(const std::filesystem::path& path, code_options options = {}) {
  return detail::describe_code({.path = path}, std::move(options));
}

}  // namespace lanefold::jit
