#include "cache/program_key.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <set>

#include "cache/digests.hpp"
#include "cache/include_syntax.hpp"
#include "cache/tool_identity.hpp"
#include "compile/embedded_headers.hpp"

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

using header_names = std::set<std::string_view>;

// Adds those of our headers that the text names, and those that they name in turn.
void add_named_headers(std::string_view text, header_names& named) {
  constexpr std::string_view suffix = ".hpp";
  for (auto end = text.find(suffix); end != std::string_view::npos; end = text.find(suffix, end + 1)) {
    const std::string_view so_far = text.substr(0, end + suffix.size());
    for (const embedded_header& header : embedded_headers()) {
      if (so_far.ends_with(header.name) && named.insert(header.name).second)
        add_named_headers(header.text, named);
    }
  }
}

// A change to any other of our headers cannot change the program's code.
void encode_our_headers(encoder& key, const program& input, const header_set& headers) {
  header_names named;
  add_named_headers(input.source, named);
  for (const link_input& link : input.links) add_named_headers(link.bytes, named);
  for (const std::string& option : input.options) add_named_headers(option, named);
  for (const auto& [path, text] : headers.files) add_named_headers(text, named);
  for (const embedded_header& header : embedded_headers()) {
    if (named.contains(header.name)) key.string(header.digest);
  }
}

}  // namespace

std::string key_of(const program& input, const header_set& headers) {
  // Names every member, so that one which is added cannot be forgotten here.
  const auto& [backend, arch, source, options, includes_within_source, links, debug] = input;
  encoder key;
  key.string(compiler_digest());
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
  encode_our_headers(key, input, headers);
  return key.take();
}

bool key_covers_all_inputs(const program& input, const header_set& headers) {
  return headers.is_complete && std::ranges::none_of(sort_options(input.options).others, brings_in_a_file);
}

}  // namespace lanefold::runtime
