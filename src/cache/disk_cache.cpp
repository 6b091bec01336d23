#include "cache/disk_cache.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

#include "cache/cache_settings.hpp"
#include "cache/checksum.hpp"
#include "cache/encoding.hpp"
#include "cache/private_folder.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::string_view entry_magic = "lanefold cache 1";
constexpr std::string_view entry_extension = ".lfcache";
constexpr std::string_view name_digits = "0123456789abcdef";
constexpr std::size_t name_digit_count = 16;

// No writer takes this long. Were one to, it would lose only its entry.
constexpr std::chrono::minutes age_of_abandoned_draft{10};

// Keys with the same checksum take turns in one file.
std::string file_name_of(std::string_view key) {
  const std::uint64_t hash = checksum(key);
  std::string name;
  for (std::size_t digit = 0; digit < name_digit_count; ++digit)
    name += name_digits[(hash >> (4 * digit)) & 15];
  return name.append(entry_extension);
}

bool is_entry_or_draft(std::string_view name) {
  return name.find_first_not_of(name_digits) == name_digit_count &&
         name.substr(name_digit_count).starts_with(entry_extension);
}

bool is_draft(const private_folder::file& file) {
  return file.name.size() > name_digit_count + entry_extension.size();
}

// The user may have named a folder that holds other things too.
std::vector<private_folder::file> files_of_cache(const private_folder& folder) {
  std::vector<private_folder::file> files = folder.list();
  std::erase_if(files, [](const private_folder::file& file) { return !is_entry_or_draft(file.name); });
  return files;
}

std::string encode_entry(std::string_view key, std::string_view value) {
  encoder entry;
  entry.raw(entry_magic);
  entry.string(key);
  entry.string(value);
  entry.u64(checksum(value));
  return entry.take();
}

std::optional<std::string> decode_entry(std::string_view bytes, std::string_view key) {
  decoder entry(bytes, "a cache entry");
  if (entry.raw(entry_magic.size()) != entry_magic || entry.string() != key) return std::nullopt;
  const std::string_view value = entry.string();
  if (entry.u64() != checksum(value)) return std::nullopt;
  entry.expect_end();
  return std::string(value);
}

// Keeps the files used most recently, as many as fit.
void evict(const private_folder& folder, std::uint64_t max_bytes) {
  std::vector<private_folder::file> files = files_of_cache(folder);
  std::ranges::sort(files, std::ranges::greater{}, &private_folder::file::last_used);
  const auto abandoned_before = std::chrono::system_clock::now() - age_of_abandoned_draft;
  std::uint64_t total_bytes = 0;
  for (const private_folder::file& file : files) {
    const bool is_abandoned = is_draft(file) && file.last_used < abandoned_before;
    if (!is_abandoned) total_bytes += file.bytes;
    if (is_abandoned || total_bytes > max_bytes) folder.remove(file.name);
  }
}

bool is_missing(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::status(folder, ignored).type() == std::filesystem::file_type::not_found;
}

}  // namespace

std::optional<std::string> find_on_disk(std::string_view key) {
  const cache_settings settings = disk_cache_settings();
  if (settings.is_disabled) return std::nullopt;
  try {
    const auto entry = private_folder(settings.folder).read(file_name_of(key), settings.max_bytes);
    return entry ? decode_entry(*entry, key) : std::nullopt;
  } catch (const error&) {
    return std::nullopt;
  }
}

void store_on_disk(std::string_view key, std::string_view value) {
  const cache_settings settings = disk_cache_settings();
  if (settings.is_disabled) return;
  const std::string entry = encode_entry(key, value);
  if (entry.size() > settings.max_bytes) return;  // It would push out every other, and then go itself.
  try {
    private_folder::create(settings.folder);
    const private_folder folder(settings.folder);
    folder.publish(file_name_of(key), entry);
    evict(folder, settings.max_bytes);
  } catch (const error&) {
    return;  // A query or a clear tells the user why.
  }
}

cache_usage disk_cache_usage(const std::filesystem::path& folder) {
  cache_usage usage;
  if (is_missing(folder)) return usage;
  for (const private_folder::file& file : files_of_cache(private_folder(folder))) {
    usage.bytes += file.bytes;
    if (!is_draft(file)) ++usage.entry_count;
  }
  return usage;
}

void clear_disk_cache(const std::filesystem::path& folder) {
  if (is_missing(folder)) return;
  const private_folder opened(folder);
  for (const private_folder::file& file : files_of_cache(opened)) {
    if (!opened.remove(file.name)) fail(error_code::unavailable, "cannot remove ", folder / file.name);
  }
}

}  // namespace lanefold::runtime
