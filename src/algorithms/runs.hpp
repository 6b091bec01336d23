// What the algorithms over runs of equal keys have in common.
#pragma once

#include <string>
#include <string_view>

#include "generate/job_source.hpp"

namespace lanefold::runtime {

inline member equality_of(std::string_view keys) {
  return declare::predicate("equal", "the equality", keys, keys).or_else("equal_to");
}

// Gives the variable of a key_runs.
inline std::string add_runs(job_source& job, std::string_view keys) {
  return job.body.add_aggregate("key_runs", {job.add(keys), job.add("equal")});
}

}  // namespace lanefold::runtime
