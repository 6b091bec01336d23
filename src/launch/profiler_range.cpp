#include "launch/profiler_range.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

#include "system/environment.hpp"
#include "system/shared_library.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::uint16_t nvtx_version = 3;

struct event_attributes {
  std::uint16_t version = nvtx_version;
  std::uint16_t size = sizeof(event_attributes);
  std::array<std::uint32_t, 7> category_color_and_payload{};
  std::int32_t message_type = 1;  // ASCII.
  const char* message = nullptr;
};
static_assert(sizeof(event_attributes) == 48);

using any_function = void (*)();

// The profiler writes its functions through `places`.
struct function_table {
  static constexpr unsigned length = 16;  // No group of NVTX's functions has more.

  std::array<any_function, length> functions{};
  std::array<any_function*, length + 1> places{};
};

constexpr int last_group = 6;
constexpr std::size_t domain_group = 5;
constexpr std::size_t push_range = 4;
constexpr std::size_t pop_range = 5;
constexpr std::size_t create_domain = 12;

std::array<function_table, last_group + 1> tables;
void* domain = nullptr;

template <class Function>
Function* domain_function(std::size_t index) {
  return reinterpret_cast<Function*>(tables[domain_group].functions[index]);
}

int get_function_table(int group, any_function*** places, unsigned* length) {
  if (group < 1 || group > last_group) return 0;
  function_table& table = tables[static_cast<std::size_t>(group)];
  for (std::size_t i = 1; i < function_table::length; ++i) table.places[i] = &table.functions[i];
  if (places != nullptr) *places = table.places.data();
  if (length != nullptr) *length = function_table::length;
  return 1;
}

struct callbacks_export {
  std::size_t size = sizeof(callbacks_export);
  decltype(&get_function_table) get_table = get_function_table;
};

struct version_export {
  std::size_t size = sizeof(version_export);
  std::uint32_t version = nvtx_version;
  std::uint32_t reserved = 0;
  void (*set_profiler_version)(std::uint32_t) = [](std::uint32_t) {};
};

const void* get_export_table(std::uint32_t id) {
  constexpr std::uint32_t callbacks_id = 1;
  constexpr std::uint32_t version_id = 3;
  static const callbacks_export callbacks;
  static const version_export version;
  if (id == callbacks_id) return &callbacks;
  return id == version_id ? &version : nullptr;
}

}  // namespace

bool profiler_range::attach_profiler() {
  const std::optional<std::string> path = environment_variable("NVTX_INJECTION64_PATH");
  if (!path) return false;
  std::string ignored;
  // Never unloaded: the profiler reports when the process exits.
  static const auto* const profiler = new std::optional(shared_library::open(*path, ignored));
  if (!*profiler) return false;

  auto* initialize = (*profiler)->find<int(decltype(&get_export_table))>("InitializeInjectionNvtx2");
  if (initialize == nullptr || initialize(get_export_table) == 0) return false;
  if (auto* create = domain_function<void*(const char*)>(create_domain)) domain = create("lanefold");
  return domain_function<void()>(push_range) != nullptr && domain_function<void()>(pop_range) != nullptr;
}

void profiler_range::push(const char* name) {
  const event_attributes event{.message = name};
  domain_function<int(void*, const event_attributes*)>(push_range)(domain, &event);
}

void profiler_range::pop() { domain_function<int(void*)>(pop_range)(domain); }

}  // namespace lanefold::runtime
