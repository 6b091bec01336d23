// What the algorithms over runs of equal keys have in common.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "generate/job_source.hpp"

namespace lanefold::runtime {

inline member equality_of(std::string_view keys) {
  return declare::predicate("equal", "the equality", keys, keys).or_else("equal_to");
}

// Gives the variable of a key_runs.
inline std::string add_runs(job_source& job, std::string_view keys) {
  return job.body.add_aggregate("key_runs", {job.add(keys), job.add("equal")});
}

// `outputs` are the variables of the keys' bounded output, the results' and the count's.
inline std::string add_keyed_output(entry_body& body, const std::vector<std::string>& outputs) {
  const std::string types = types_of({outputs[0] + ".items", outputs[1] + ".items", outputs[2]});
  return body.add_variable(concatenate("lanefold::detail::keyed_output<", types, ">{", join(outputs), "}"));
}

}  // namespace lanefold::runtime
