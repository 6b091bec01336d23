// A plan's shared library, for the host and the simulator.
#pragma once

#include <optional>

#include "compile/program.hpp"
#include "launch/module.hpp"

namespace lanefold::runtime {

// It is set up for as long as it lives. The binary must outlive it.
class cpu_module final : public loaded_module {
 public:
  cpu_module(const binary& code, module_needs needs);
  ~cpu_module() override { tear_down(needs_); }

  template <class Function>
  [[nodiscard]] Function* entry() const {
    return library_->find<Function>(entry_name);
  }

  [[nodiscard]] void* native_handle() const override { return nullptr; }

 private:
  [[nodiscard]] std::optional<module_variable> find(const char* name) const override;
  void copy_in(void* variable, const void* data, std::size_t bytes) const override;
  void copy_out(void* data, const void* variable, std::size_t bytes) const override;

  module_needs needs_;
  std::optional<shared_library> private_copy_;
  const shared_library* library_ = nullptr;
};

}  // namespace lanefold::runtime
