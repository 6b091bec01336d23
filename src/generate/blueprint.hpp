// All that a plan is made from: its source, what it asks of each call, and how it is cut into tiles.
#pragma once

#include <string>
#include <string_view>

#include <lanefold/calls/dispatch.hpp>

#include "describe/builder.hpp"
#include "describe/fit.hpp"
#include "generate/entry_body.hpp"
#include "launch/signature.hpp"

namespace lanefold::runtime {

struct blueprint {
  std::string source;
  std::string user_includes;  // The parts of `source` that hold the user's #include lines.
  runtime::signature signature;
  detail::scheduler scheduler;
};

struct job_recipe {
  std::string_view algorithm;  // Its folder under lanefold/algorithms.
  std::string job;             // The variable of `body` that holds the job.
  detail::scheduler scheduler;
};

// Puts the types, the prelude and the ops before an entry point that builds the job and runs it.
blueprint write_blueprint(builder& pieces, entry_body& body, const conversions& rules,
                          const job_recipe& recipe);

}  // namespace lanefold::runtime
