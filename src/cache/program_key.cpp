#include "cache/program_key.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>

#include "cache/include_syntax.hpp"
#include "cache/kernel_digest.hpp"
#include "cache/tool_identity.hpp"

namespace lanefold::runtime {
namespace {

// A file of options, a library, a source or object file, or headers in places that we do not search.
bool brings_in_a_file(const std::string& option) {
  if (option.starts_with("-lineinfo")) return false;
  constexpr std::array prefixes{
      "@", "-l", "-Wl,", "-Wp,", "-Xlinker", "-Xpreprocessor", "-iwithprefix", "--sysroot", "-isysroot"};
  if (std::ranges::any_of(prefixes, [&](const char* prefix) { return option.starts_with(prefix); }))
    return true;
  std::error_code ignored;
  return !option.starts_with('-') && std::filesystem::is_regular_file(option, ignored);
}

}  // namespace

std::string key_of(const program& input, const header_set& headers) {
  // Names every member, so that one which is added cannot be forgotten here.
  const auto& [backend, arch, source, options, includes_within_source, links, debug] = input;
  encoder key;
  key.string(kernel_digest());
  key.string(tool_identity(input));
  key.u32(static_cast<std::uint32_t>(backend));
  key.string(arch.name());
  key.u32(static_cast<std::uint32_t>(debug));
  key.strings(options);
  key.string(source);
  key.count(links.size());
  for (const auto& [kind, name, bytes] : links) {
    key.u32(static_cast<std::uint32_t>(kind));
    key.string(name);
    key.string(bytes);
  }
  encode_headers(key, headers);
  return key.take();
}

bool key_covers_all_inputs(const program& input, const header_set& headers) {
  return headers.is_complete && std::ranges::none_of(sort_options(input.options).others, brings_in_a_file);
}

}  // namespace lanefold::runtime
