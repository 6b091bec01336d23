#include "launch/cpu_module.hpp"

#include <cstring>

#include "compile/host_compiler.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {

cpu_module::cpu_module(const binary& code, module_needs needs) : needs_(std::move(needs)) {
  if (!code.library) fail(error_code::internal, "the plan's library is not loaded");
  library_ =
      needs_.is_private() ? &private_copy_.emplace(load_host_library(code.library_image)) : &*code.library;
  set_up(needs_);
}

std::optional<module_variable> cpu_module::find(const char* name) const {
  const std::span<std::byte> storage = library_->find_variable(name);
  if (storage.empty()) return std::nullopt;
  return module_variable{.address = storage.data(), .bytes = storage.size()};
}

void cpu_module::copy_in(void* variable, const void* data, std::size_t bytes) const {
  if (!library_->is_writable(variable)) refuse("the variable is const, so it cannot be written");
  std::memcpy(variable, data, bytes);
}

void cpu_module::copy_out(void* data, const void* variable, std::size_t bytes) const {
  std::memcpy(data, variable, bytes);
}

}  // namespace lanefold::runtime
