#include "cache/binary_encoding.hpp"

#include <array>

#include "cache/encoding.hpp"
#include "compile/host_compiler.hpp"

namespace lanefold::runtime {
namespace {

// These two name every member, so that one which is added cannot be forgotten here.
template <class Binary>
auto texts_of(Binary& code) {
  auto& [log, ptx, linked_ptx, cubin, resources, library_image, library] = code;
  return std::array{&log, &ptx, &linked_ptx, &cubin, &library_image};
}

template <class Resources>
auto numbers_of(Resources& resources) {
  auto& [registers, shared_bytes, local_bytes, spill_store_bytes, spill_load_bytes] = resources;
  return std::array{&registers, &shared_bytes, &local_bytes, &spill_store_bytes, &spill_load_bytes};
}

}  // namespace

std::string encode_binary(const binary& code) {
  encoder out;
  for (const std::string* text : texts_of(code)) out.string(*text);
  for (const std::uint32_t* number : numbers_of(code.resources)) out.u32(*number);
  return out.take();
}

binary decode_binary(std::string_view bytes, backend_kind backend) {
  decoder in(bytes, "the compiled code");
  binary code;
  for (std::string* text : texts_of(code)) *text = in.string();
  for (std::uint32_t* number : numbers_of(code.resources)) *number = in.u32();
  in.expect_end();
  if (backend != backend_kind::cuda) code.library = load_host_library(code.library_image);
  return code;
}

}  // namespace lanefold::runtime
