#include "launch/module.hpp"

#include <array>

#include "describe/identifier.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

// lanefold/device_runtime.hpp defines it: a switch, then the three counts.
constexpr const char* heap_variable = "lanefold_heap_counts";

}  // namespace

void loaded_module::set_up(const module_needs& needs) {
  if (needs.counts_allocations && find(heap_variable)) {
    constexpr std::uint64_t is_counting = 1;
    write(heap_variable, &is_counting, sizeof is_counting);
  }
  for (std::size_t i = 0; i < needs.callbacks.size(); ++i) {
    const auto& [code_name, functions] = needs.callbacks[i];
    const std::int32_t status =
        functions.set_up != nullptr ? functions.set_up(c_handle(), functions.user_data) : 0;
    if (status == 0) continue;
    tear_down_first(i, needs);
    fail(static_cast<error_code>(status), "the set-up callback of the linked code \"", code_name,
         "\" failed with the status ", status);
  }
}

void loaded_module::tear_down_first(std::size_t count, const module_needs& needs) noexcept {
  while (count > 0) {
    const module_callbacks& functions = needs.callbacks[--count].functions;
    if (functions.tear_down != nullptr) functions.tear_down(c_handle(), functions.user_data);
  }
}

module_variable loaded_module::variable(const char* name, std::size_t bytes_needed) const {
  if (name == nullptr) refuse("the variable's name is null");
  const std::optional<module_variable> found = find(name);
  if (!found) refuse("the module has no variable named \"", printable(name), "\"");
  if (bytes_needed > found->bytes) {
    refuse("the variable ", name, " has ", found->bytes, " bytes, fewer than the ", bytes_needed, " to copy");
  }
  return *found;
}

void loaded_module::write(const char* name, const void* data, std::size_t bytes) const {
  void* address = variable(name, bytes).address;
  if (bytes > 0) copy_in(address, data, bytes);
}

void loaded_module::read(const char* name, void* data, std::size_t bytes) const {
  const void* address = variable(name, bytes).address;
  if (bytes > 0) copy_out(data, address, bytes);
}

heap_counts loaded_module::read_heap_counts() const {
  std::array<std::uint64_t, 4> words{};
  if (find(heap_variable)) read(heap_variable, words.data(), sizeof words);
  return {.allocations = words[1], .frees = words[2], .failures = words[3]};
}

}  // namespace lanefold::runtime
