// Values that outlive the process, each under a key. A file holds its whole key and a checksum, so whatever
// goes wrong with the disk gives a miss, and never a wrong value.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace lanefold::runtime {

// Trouble with the disk makes neither of these throw.
std::optional<std::string> find_on_disk(std::string_view key);
void store_on_disk(std::string_view key, std::string_view value);

struct cache_usage {
  std::uint64_t bytes = 0;
  std::uint64_t entry_count = 0;
};

// A missing folder is an empty cache. One that cannot be used throws `unavailable`, with the reason.
cache_usage disk_cache_usage(const std::filesystem::path& folder);
void clear_disk_cache(const std::filesystem::path& folder);

}  // namespace lanefold::runtime
