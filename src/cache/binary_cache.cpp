#include "cache/binary_cache.hpp"

#include <functional>
#include <optional>
#include <string>

#include "cache/binary_encoding.hpp"
#include "cache/disk_cache.hpp"
#include "cache/memory_cache.hpp"
#include "cache/program_key.hpp"
#include "cache/restored_headers.hpp"
#include "cache/tool_identity.hpp"
#include "compile/compile.hpp"

namespace lanefold::runtime {
namespace {

shared_binary shared_with(binary code, const header_set& headers) {
  return std::make_shared<const cached_code>(cached_code{std::move(code), headers});
}

std::optional<binary> stored_binary(const std::string& key, backend_kind backend) {
  std::optional<std::string> encoded = memory_cache::of_process().find_recent(key);
  if (!encoded) encoded = find_on_disk(key);
  if (!encoded) return std::nullopt;
  try {
    return decode_binary(*encoded, backend);
  } catch (const error&) {
    return std::nullopt;  // A library that it needs may have gone.
  }
}

enum class header_origin : char { files, restored };

// `find_headers` gives the headers that `compile_it` would read at that moment.
shared_binary find_or_compile(const program& input, header_origin origin,
                              const std::function<header_set()>& find_headers,
                              const std::function<binary()>& compile_it) {
  const auto key_with = [&](const header_set& headers) {
    // Line information from restored headers names files that are gone, and must not serve other builds.
    return key_of(input, headers) + static_cast<char>(headers.files.empty() ? header_origin::files : origin);
  };
  const header_set headers = find_headers();
  const std::string key = key_with(headers);
  if (!key_covers_all_inputs(input, headers)) return shared_with(compile_it(), headers);

  memory_cache& memory = memory_cache::of_process();
  const memory_cache::turn turn(memory, key);
  if (shared_binary found = memory.find_in_use(key)) return found;

  std::optional<binary> stored = stored_binary(key, input.backend);
  const bool is_new = !stored;
  shared_binary code = shared_with(is_new ? compile_it() : std::move(*stored), headers);
  std::string encoded = encode_binary(*code);
  if (is_new) {
    // If a header or a tool changed meanwhile, this is not the binary that the key stands for.
    confirm_tools(input);
    if (key_with(find_headers()) != key) return code;
    store_on_disk(key, encoded);
  }
  memory.keep_recent(key, std::move(encoded));
  memory.note_in_use(key, code);
  return code;
}

}  // namespace

shared_binary cached_binary(const program& input) {
  const auto find_headers = [&] { return included_files(input); };
  return find_or_compile(input, header_origin::files, find_headers, [&] { return compile(input); });
}

shared_binary cached_binary(const program& input, const header_set& headers) {
  const auto find_headers = [&] { return headers; };
  return find_or_compile(input, header_origin::restored, find_headers,
                         [&] { return compile_with_headers(input, headers); });
}

shared_binary adopt_binary(std::string_view encoded, backend_kind backend, const header_set& headers) {
  encoder key;
  key.string("adopted");
  key.u32(static_cast<std::uint32_t>(backend));
  key.string(encoded);
  encode_headers(key, headers);

  memory_cache& memory = memory_cache::of_process();
  const memory_cache::turn turn(memory, key.bytes());
  if (shared_binary found = memory.find_in_use(key.bytes())) return found;
  shared_binary code = shared_with(decode_binary(encoded, backend), headers);
  memory.note_in_use(key.bytes(), code);
  return code;
}

}  // namespace lanefold::runtime
