#include "system/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdint>

#include "refuse.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

const link_map& map_of(void* handle) {
  const link_map* map = nullptr;
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) {
    fail(error_code::internal, "the loader does not know a library that it loaded");
  }
  return *map;
}

}  // namespace

std::optional<shared_library> shared_library::open(const std::string& name, std::string& failures) {
  return open_with(0, name, failures);
}

std::optional<shared_library> shared_library::open_for_good(const std::string& name, std::string& failures) {
  return open_with(RTLD_NODELETE, name, failures);
}

std::optional<shared_library> shared_library::open_with(int flags, const std::string& name,
                                                        std::string& failures) {
  const fork_guard guard;  // A child would inherit the loader's lists half changed.
  if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | flags)) return shared_library(handle, name);
  const char* reason = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread.
  failures.append("\n  ").append(reason != nullptr ? reason : name);
  return std::nullopt;
}

std::filesystem::path shared_library::path() const { return map_of(handle_.get()).l_name; }

std::span<std::byte> shared_library::find_variable(const char* symbol) const {
  void* address = address_of(symbol);
  Dl_info info{};
  void* entry = nullptr;
  if (address == nullptr || dladdr1(address, &info, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr)
    return {};

  const auto& definition = *static_cast<const Elf64_Sym*>(entry);
  if (ELF64_ST_TYPE(definition.st_info) != STT_OBJECT || info.dli_fname != path()) return {};
  return {static_cast<std::byte*>(address), definition.st_size};
}

bool shared_library::is_writable(const void* address) const {
  Dl_info info{};
  if (dladdr(address, &info) == 0) return false;
  const auto* base = static_cast<const std::byte*>(info.dli_fbase);
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(base);
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(base + header.e_phoff), header.e_phnum);
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - map_of(handle_.get()).l_addr;

  return std::ranges::none_of(segments, [&](const Elf64_Phdr& segment) {
    const bool is_constant =
        segment.p_type == PT_GNU_RELRO || (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0);
    return is_constant && offset >= segment.p_vaddr && offset - segment.p_vaddr < segment.p_memsz;
  });
}

void shared_library::closer::operator()(void* handle) const {
  const fork_guard guard;
  dlclose(handle);
}

void* shared_library::address_of(const char* symbol) const { return dlsym(handle_.get(), symbol); }

void shared_library::fail_on_missing(const char* symbol) const {
  fail(error_code::unavailable, name_, " has no ", symbol, ": it is too old, or the wrong library");
}

}  // namespace lanefold::runtime
