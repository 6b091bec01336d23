// The disk cache, which spares a later process the compile. Its settings belong to the process.
#pragma once

#include <cstdint>
#include <filesystem>

#include <lanefold.h>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/library.hpp>

namespace lanefold::jit {

// A member that keeps its default leaves the choice to the environment.
struct cache_options {
  bool disabled = false;           // Neither read nor write the disk.
  std::filesystem::path folder{};  // By default LANEFOLD_CACHE_DIR, else the user's cache folder.
  std::uint64_t max_bytes = 0;     // Past this, the entries used longest ago go.
};

// The settings in force, and what the cache holds.
struct cache_info {
  bool disabled;
  std::filesystem::path folder;  // Empty if there is none.
  std::uint64_t max_bytes;
  std::uint64_t bytes;
  std::uint64_t entry_count;
};

// Replaces every earlier setting.
inline void configure_cache(const cache_options& options) {
  auto desc = detail::sized<lf_cache_desc>();
  if (options.disabled) desc.flags |= LF_CACHE_DISABLED;
  desc.folder = detail::c_string_or_null(options.folder.native());
  desc.max_bytes = options.max_bytes;
  check(lf_cache_configure(&desc));
}

[[nodiscard]] inline cache_info query_cache() {
  auto info = detail::sized<lf_cache_info>();
  check(lf_cache_query(&info));
  return {.disabled = (info.flags & LF_CACHE_DISABLED) != 0,
          .folder = info.folder,
          .max_bytes = info.max_bytes,
          .bytes = info.bytes,
          .entry_count = info.entry_count};
}

// Removes the cache's entries from the disk. What this process has compiled or read stays in its memory.
inline void clear_cache() { check(lf_cache_clear()); }

}  // namespace lanefold::jit
