#include "cache/program_key.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <filesystem>

#include "cache/include_syntax.hpp"
#include "cache/kernel_digest.hpp"
#include "cache/tool_identity.hpp"

namespace lanefold::runtime {
namespace {

// Stands in for headers that cannot be known, so that the key matches no other.
std::uint64_t unique_mark() {
  static std::atomic<std::uint64_t> serial{0};
  return serial++;
}

// A file of options, a library, or a source or object file.
bool brings_in_a_file(const std::string& option) {
  if (option.starts_with("-lineinfo")) return false;
  if (option.starts_with('@') || option.starts_with("-l") || option.starts_with("-Wl,")) return true;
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
  if (!headers.is_complete) key.u64(unique_mark());
  return key.take();
}

bool key_covers_all_inputs(const program& input, const header_set& headers) {
  return headers.is_complete && std::ranges::none_of(sort_options(input.options).others, brings_in_a_file);
}

}  // namespace lanefold::runtime
