#include "cache/cache_settings.hpp"

#include <charconv>
#include <mutex>
#include <string>

#include "system/environment.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::uint64_t default_cache_bytes = std::uint64_t{1} << 30;

std::mutex settings_mutex;

// Only under the mutex.
cache_settings& settings_of_process() {
  // Never destroyed: other threads may still be building while the process exits.
  static auto* const settings = new cache_settings;
  return *settings;
}

std::filesystem::path folder_from_environment() {
  if (const auto chosen = environment_variable("LANEFOLD_CACHE_DIR")) return *chosen;
  // A relative path in either of these is a mistake, and would scatter caches over working directories.
  const std::filesystem::path caches = environment_variable("XDG_CACHE_HOME").value_or("");
  if (caches.is_absolute()) return caches / "lanefold";
  const std::filesystem::path home = environment_variable("HOME").value_or("");
  if (home.is_absolute()) return home / ".cache" / "lanefold";
  return {};
}

std::uint64_t max_bytes_from_environment() {
  const std::string text = environment_variable("LANEFOLD_CACHE_BYTES").value_or("");
  const char* const end = text.data() + text.size();
  std::uint64_t bytes = 0;
  const bool is_all_digits = std::from_chars(text.data(), end, bytes).ptr == end;
  return is_all_digits && bytes > 0 ? bytes : default_cache_bytes;
}

}  // namespace

void configure_disk_cache(cache_settings chosen) {
  // So that the cache stays where it is when the working directory changes.
  if (!chosen.folder.empty()) chosen.folder = std::filesystem::absolute(chosen.folder);
  const fork_safe_lock lock(settings_mutex);
  settings_of_process() = std::move(chosen);
}

cache_settings disk_cache_settings() {
  const fork_safe_lock lock(settings_mutex);
  cache_settings settings = settings_of_process();
  if (settings.folder.empty()) settings.folder = folder_from_environment();
  if (settings.max_bytes == 0) settings.max_bytes = max_bytes_from_environment();
  if (settings.folder.empty() || environment_variable("LANEFOLD_CACHE") == "0") settings.is_disabled = true;
  return settings;
}

}  // namespace lanefold::runtime
