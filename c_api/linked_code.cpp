// The C ABI's linked code, and the modules that its callbacks are given.

#include <algorithm>
#include <filesystem>
#include <functional>

#include "builder_handle.hpp"
#include "describe/identifier.hpp"
#include "launch/module.hpp"
#include "system/files.hpp"

using namespace lanefold;
using namespace lanefold::c_api;
namespace limits = runtime::limits;

namespace {

std::string read_bytes(const lf_code_desc& desc) {
  if (desc.path == nullptr) {
    if (desc.data == nullptr) runtime::refuse("linked code needs a path or data, but both are null");
    limits::linked_bytes.check(desc.bytes);
    return {static_cast<const char*>(desc.data), desc.bytes};
  }
  if (desc.data != nullptr || desc.bytes != 0) runtime::refuse("linked code takes a path or data, not both");

  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(desc.path, no_size);
  if (!no_size) limits::linked_bytes.check(size);
  if (auto bytes = runtime::read_file(desc.path)) return std::move(*bytes);
  runtime::refuse("cannot read the linked code \"", desc.path,
                  "\": ", no_size ? no_size.message() : "it cannot be opened");
}

// Any path is allowed, so one that could not be a name is made into one.
std::string name_of(const lf_code_desc& desc) {
  if (desc.name != nullptr) return desc.name;
  if (desc.path == nullptr) return "linked_code";
  std::string name = desc.path;
  std::ranges::replace_if(name, std::not_fn(runtime::is_file_name_character), '_');
  return name;
}

runtime::loaded_module& module_of(lf_module* module) {
  return non_null(reinterpret_cast<runtime::loaded_module*>(module), "the module");
}

}  // namespace

const lf_code* lf_code_create(lf_builder* builder, const lf_code_desc* desc) {
  return construct(builder, [&] {
    const lf_code_desc given = read_versioned(desc, "the linked code's description");
    check_flags(given.flags, LF_CODE_COOPERATIVE, "the linked code's description");
    check_flags(given.reserved, 0, "the linked code's `reserved` member");

    std::string bytes = read_bytes(given);
    const bool goes_by_extension = given.kind == 0 && given.path != nullptr;
    const runtime::code_kind kind =
        goes_by_extension ? runtime::code_kind_of(given.path) : runtime::checked_code_kind(given.kind);
    runtime::linked_code made =
        runtime::checked_code(kind, name_of(given), std::move(bytes), read_code_list(*builder, given));
    made.is_cooperative = (given.flags & LF_CODE_COOPERATIVE) != 0;
    made.callbacks = {.set_up = given.set_up, .tear_down = given.tear_down, .user_data = given.user_data};
    return made;
  });
}

lf_status lf_module_write(lf_module* module, const char* name, const void* data, size_t bytes) {
  return guarded([&] {
    if (data == nullptr && bytes > 0) runtime::refuse("the data to write is null");
    module_of(module).write(name, data, bytes);
  });
}

lf_status lf_module_read(lf_module* module, const char* name, void* data, size_t bytes) {
  return guarded([&] {
    if (data == nullptr && bytes > 0) runtime::refuse("the place to read into is null");
    module_of(module).read(name, data, bytes);
  });
}

lf_status lf_module_variable(lf_module* module, const char* name, void** address, size_t* bytes) {
  return guarded([&] {
    void*& address_out = non_null(address, "the result pointer for the address");
    size_t& bytes_out = non_null(bytes, "the result pointer for the size");
    const runtime::module_variable found = module_of(module).variable(name);
    address_out = found.address;
    bytes_out = found.bytes;
  });
}

void* lf_module_handle(lf_module* module) {
  void* handle = nullptr;
  guarded([&] { handle = module_of(module).native_handle(); });
  return handle;
}
