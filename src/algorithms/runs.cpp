#include "algorithms/runs.hpp"

#include "describe/fit.hpp"

namespace lanefold::runtime {

std::string add_runs(entry_body& body, const runs_description& runs, operand_role role) {
  check_readable(*runs.keys, detail::role_name(role));
  const op built_in = builtin_op("equal_to");
  const op& equal = runs.equal != nullptr ? *runs.equal : built_in;
  check_predicate(equal, {runs.keys->item, runs.keys->item}, "the equality");
  return body.add_aggregate("key_runs", {body.add_operand(*runs.keys, role), body.add_op(equal)});
}

}  // namespace lanefold::runtime
