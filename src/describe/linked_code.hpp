// Code that ops and kernels declare, and that is compiled apart from them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

struct lf_module;

namespace lanefold::runtime {

// The values are those of the C ABI.
enum class code_kind : std::uint8_t { source = 1, ptx, cubin, fatbin, object, archive, lto_ir };

struct module_callbacks {
  std::int32_t (*set_up)(lf_module*, void* user_data) = nullptr;
  void (*tear_down)(lf_module*, void* user_data) = nullptr;
  void* user_data = nullptr;

  [[nodiscard]] bool exist() const { return set_up != nullptr || tear_down != nullptr; }
  bool operator==(const module_callbacks&) const = default;
};

struct linked_code {
  code_kind kind = code_kind::source;
  std::string name;
  std::string bytes;
  std::vector<const linked_code*> needs;
  bool is_cooperative = false;
  module_callbacks callbacks;
  std::size_t depth = 1;
};

// Checks the name, and that the bytes are whole and of their kind. Source is normalised.
linked_code checked_code(code_kind kind, std::string_view name, std::string bytes,
                         std::vector<const linked_code*> needs);

// These two refuse what names no kind.
code_kind checked_code_kind(std::uint32_t kind);
code_kind code_kind_of(const std::filesystem::path& file);

// As messages give it: "a cubin".
std::string_view describe_kind(code_kind kind);

}  // namespace lanefold::runtime
