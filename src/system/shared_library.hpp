// A library loaded at run time.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace lanefold::runtime {

class shared_library {
 public:
  // On failure, adds a line with the loader's reason to `failures`.
  static std::optional<shared_library> open(const std::string& name, std::string& failures);

  // The same for NVIDIA's libraries, which are never unloaded: they leave threads and handlers behind.
  static std::optional<shared_library> open_for_good(const std::string& name, std::string& failures);

  [[nodiscard]] const std::string& name() const { return name_; }

  // Where the loader found it.
  [[nodiscard]] std::filesystem::path path() const;

  // Empty unless the library itself, not one that it needs, defines such a variable.
  [[nodiscard]] std::span<std::byte> find_variable(const char* symbol) const;
  // Whether the library's own memory at `address` may be written.
  [[nodiscard]] bool is_writable(const void* address) const;

  // Null if there is no such symbol.
  template <class Function>
  [[nodiscard]] Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

  template <class Function>
  void bind_if_present(Function*& function, const char* symbol) const {
    function = find<Function>(symbol);
  }

  // Throws `unavailable` if there is no such symbol.
  template <class Function>
  void bind(Function*& function, const char* symbol) const {
    bind_if_present(function, symbol);
    if (function == nullptr) fail_on_missing(symbol);
  }

 private:
  struct closer {
    void operator()(void* handle) const;
  };

  static std::optional<shared_library> open_with(int flags, const std::string& name, std::string& failures);

  shared_library(void* handle, std::string name) : handle_(handle), name_(std::move(name)) {}

  [[nodiscard]] void* address_of(const char* symbol) const;
  [[noreturn]] void fail_on_missing(const char* symbol) const;

  std::unique_ptr<void, closer> handle_;
  std::string name_;
};

}  // namespace lanefold::runtime
