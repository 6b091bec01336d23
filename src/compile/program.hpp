// What goes into a compiler, and what comes out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "describe/target.hpp"
#include "system/shared_library.hpp"

namespace lanefold::runtime {

// Every program defines one extern "C" function of this name.
inline constexpr const char* entry_name = "lanefold_entry";

struct program {
  backend_kind backend = backend_kind::cuda;
  architecture arch;  // CUDA only.
  std::string source;
  std::vector<std::string> options;  // The user's.
  std::string user_includes;         // The parts of `source` that hold the user's #include lines.
};

struct binary {
  std::string log;
  std::string ptx;
  std::string cubin;                      // Empty for a virtual architecture.
  std::optional<shared_library> library;  // For the host and the simulator.

  // Null unless there is a library.
  template <class Function>
  [[nodiscard]] Function* entry() const {
    return library ? library->find<Function>(entry_name) : nullptr;
  }
};

}  // namespace lanefold::runtime
