// Whether there is a disk cache, where, and how large it may grow.
#pragma once

#include <cstdint>
#include <filesystem>

namespace lanefold::runtime {

struct cache_settings {
  bool is_disabled = false;
  std::filesystem::path folder;  // Empty if there is none.
  std::uint64_t max_bytes = 0;
};

// A member at its default leaves the choice to the environment.
void configure_disk_cache(cache_settings chosen);
cache_settings disk_cache_settings();

}  // namespace lanefold::runtime
