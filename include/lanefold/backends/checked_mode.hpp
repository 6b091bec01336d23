// The mode in which a call looks through its data before it writes anything. See docs/debugging.md.
#pragma once

#include <cstdlib>
#include <cstring>

#include <lanefold/algorithms/framework/check/finding.hpp>
#include <lanefold/backends/buffer_checks.hpp>
#include <lanefold/core/fault_message.hpp>

namespace lanefold::detail {

inline bool environment_asks_for_checks() {
  const char* value = std::getenv("LANEFOLD_CHECK");  // NOLINT(concurrency-mt-unsafe): nothing here sets it
  return value != nullptr && *value != '\0' && std::strcmp(value, "0") != 0;
}

// `role` is that of the operand which the check looked at.
inline void refuse_if_faulty(const finding& found, operand_role role) {
  if (found.exists()) refuse_fault(found, role_name(role));
}

}  // namespace lanefold::detail
