// When a call's data is checked, and how a fault is reported. See docs/debugging.md.
#pragma once

#include <cstdlib>
#include <cstring>

#include <lanefold/algorithms/check/finding.hpp>
#include <lanefold/backends/buffer_checks.hpp>

namespace lanefold::detail {

inline bool environment_asks_for_checks() {
  const char* value = std::getenv("LANEFOLD_CHECK");  // NOLINT(concurrency-mt-unsafe): nothing here sets it
  return value != nullptr && *value != '\0' && std::strcmp(value, "0") != 0;
}

// `role` is that of the operand which the check looked at.
inline void refuse_if_faulty(const finding& found, operand_role role) {
  switch (found.kind) {
    case fault::none:
      return;
    case fault::index_out_of_range:
      if (found.limit == unknown_value_count) {
        refuse({"item ", found.position, " of ", role_name(role), " has the negative index ", found.value});
      }
      refuse({"item ", found.position, " of ", role_name(role), " has the index ", found.value,
              ", but there are ", found.limit, " values"});
    case fault::offset_out_of_range:
      refuse({"segment ", found.position, " has the offset ", found.value, ", but there are ", found.limit,
              " items"});
    case fault::offset_decreases:
      refuse({"segment ", found.position, " ends at ", found.value, ", before it begins at ", found.limit});
    case fault::edge_decreases:
      refuse({"the edges are out of order: bin ", found.position, " ends before it begins, or at NaN"});
  }
}

}  // namespace lanefold::detail
