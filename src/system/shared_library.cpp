#include "system/shared_library.hpp"

#include <dlfcn.h>

#include "refuse.hpp"

namespace lanefold::runtime {

std::optional<shared_library> shared_library::open(const std::string& name, std::string& failures) {
  if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) return shared_library(handle, name);
  const char* reason = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread.
  failures.append("\n  ").append(reason != nullptr ? reason : name);
  return std::nullopt;
}

void shared_library::closer::operator()(void* handle) const { dlclose(handle); }

void* shared_library::address_of(const char* symbol) const { return dlsym(handle_.get(), symbol); }

void shared_library::fail_on_missing(const char* symbol) const {
  fail(error_code::unavailable, name_, " has no ", symbol, ": it is too old, or the wrong library");
}

}  // namespace lanefold::runtime
