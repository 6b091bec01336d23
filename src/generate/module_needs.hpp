// What must be done to a plan's code once it is loaded.
#pragma once

#include <string>
#include <vector>

#include "describe/linked_code.hpp"

namespace lanefold::runtime {

struct named_callbacks {
  std::string code_name;
  module_callbacks functions;
};

struct module_needs {
  std::vector<named_callbacks> callbacks;  // In the order of set-up.
  bool counts_allocations = false;
  int phases = 1;  // On CUDA, each has a kernel to find.

  // Whether the plan needs variables of its own. Other plans share one module for each binary.
  [[nodiscard]] bool is_private() const { return counts_allocations || !callbacks.empty(); }
};

}  // namespace lanefold::runtime
