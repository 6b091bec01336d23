// A plan's code once it is loaded, and what must be done to it before it runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "generate/module_needs.hpp"

namespace lanefold::runtime {

struct heap_counts {
  std::uint64_t allocations = 0;
  std::uint64_t frees = 0;
  std::uint64_t failures = 0;
};

struct module_variable {
  void* address = nullptr;
  std::size_t bytes = 0;
};

// The C ABI's lf_module.
class loaded_module {
 public:
  loaded_module() = default;
  loaded_module(const loaded_module&) = delete;
  loaded_module& operator=(const loaded_module&) = delete;
  virtual ~loaded_module() = default;

  // If a callback fails, those before it are torn down.
  void set_up(const module_needs& needs);
  void tear_down(const module_needs& needs) noexcept { tear_down_first(needs.callbacks.size(), needs); }

  // These three refuse an unknown name, and more bytes than the variable has.
  [[nodiscard]] module_variable variable(const char* name, std::size_t bytes_needed = 0) const;
  void write(const char* name, const void* data, std::size_t bytes) const;
  void read(const char* name, void* data, std::size_t bytes) const;

  [[nodiscard]] heap_counts read_heap_counts() const;
  [[nodiscard]] virtual void* native_handle() const = 0;

 private:
  [[nodiscard]] virtual std::optional<module_variable> find(const char* name) const = 0;
  virtual void copy_in(void* variable, const void* data, std::size_t bytes) const = 0;
  virtual void copy_out(void* data, const void* variable, std::size_t bytes) const = 0;

  void tear_down_first(std::size_t count, const module_needs& needs) noexcept;
  lf_module* c_handle() { return reinterpret_cast<lf_module*>(this); }
};

}  // namespace lanefold::runtime
