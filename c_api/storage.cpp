// The C ABI's disk cache and saved plans.

#include <cstdlib>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "boundary.hpp"
#include "cache/cache_settings.hpp"
#include "cache/disk_cache.hpp"
#include "plan_handle.hpp"
#include "saved/saved_plan.hpp"

using namespace lanefold;
using namespace lanefold::c_api;

namespace {

std::vector<runtime::architecture> architectures_to_save(const lf_save_desc* desc) {
  constexpr runtime::limit most{"the number of architectures to save", 256};
  if (desc == nullptr) return {};
  const lf_save_desc given = read_versioned(desc, "the save's description");
  check_flags(given.flags, 0, "the save's description");
  std::vector<runtime::architecture> architectures;
  for (const char* name : checked_array(given.archs, given.arch_count, "the array of architectures", most)) {
    architectures.push_back(runtime::parse_architecture(&non_null(name, "an architecture")));
  }
  return architectures;
}

std::optional<runtime::architecture> architecture_to_load(const lf_load_desc* desc) {
  if (desc == nullptr) return std::nullopt;
  const lf_load_desc given = read_versioned(desc, "the load's description");
  check_flags(given.flags, 0, "the load's description");
  if (given.arch == nullptr) return std::nullopt;
  return runtime::parse_architecture(given.arch);
}

}  // namespace

lf_status lf_cache_configure(const lf_cache_desc* desc) {
  return guarded([&] {
    const lf_cache_desc given =
        desc == nullptr ? lf_cache_desc{} : read_versioned(desc, "the cache's settings");
    check_flags(given.flags, LF_CACHE_DISABLED, "the cache's settings");
    if (given.folder != nullptr && *given.folder == '\0') runtime::refuse("the cache's folder is empty");
    runtime::configure_disk_cache({.is_disabled = (given.flags & LF_CACHE_DISABLED) != 0,
                                   .folder = given.folder == nullptr ? "" : given.folder,
                                   .max_bytes = given.max_bytes});
  });
}

lf_status lf_cache_query(lf_cache_info* out) {
  return guarded([&] {
    thread_local std::string folder;
    const runtime::cache_settings settings = runtime::disk_cache_settings();
    const runtime::cache_usage usage = runtime::disk_cache_usage(settings.folder);
    folder = settings.folder;
    const lf_cache_info info{.size = sizeof info,
                             .flags = settings.is_disabled ? std::uint32_t{LF_CACHE_DISABLED} : 0,
                             .folder = folder.c_str(),
                             .max_bytes = settings.max_bytes,
                             .bytes = usage.bytes,
                             .entry_count = usage.entry_count};
    write_versioned(out, "the result", info);
  });
}

lf_status lf_cache_clear(void) {
  return guarded([] { runtime::clear_disk_cache(runtime::disk_cache_settings().folder); });
}

lf_status lf_plan_save(const lf_plan* plan, const lf_save_desc* desc, void** data, size_t* bytes) {
  return guarded(desc, [&] {
    non_null(data, "the result pointer") = nullptr;
    non_null(bytes, "the pointer for the result's size") = 0;
    const std::string saved = runtime::save_plan(non_null(plan, "the plan"), architectures_to_save(desc));
    *data = std::malloc(saved.size());
    if (*data == nullptr) throw std::bad_alloc();
    *bytes = saved.copy(static_cast<char*>(*data), saved.size());
  });
}

void lf_free(void* data) { std::free(data); }

lf_status lf_plan_load(const void* data, size_t bytes, const lf_load_desc* desc, lf_plan** out) {
  return guarded(desc, [&] {
    non_null(out, "the result pointer") = nullptr;
    const char& first = non_null(static_cast<const char*>(data), "the saved plan");
    runtime::loaded_plan loaded = runtime::load_plan({&first, bytes}, architecture_to_load(desc));
    *out = new lf_plan(std::move(loaded.described), loaded.arch, loaded.code);
  });
}
