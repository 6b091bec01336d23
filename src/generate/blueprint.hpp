// All that a plan is made from: its source and linked code, what it asks of each call, and how it is run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lanefold/calls/dispatch.hpp>

#include "compile/program.hpp"
#include "describe/builder.hpp"
#include "describe/fit.hpp"
#include "generate/entry_body.hpp"
#include "launch/module.hpp"
#include "launch/signature.hpp"

namespace lanefold::runtime {

struct blueprint {
  const char* algorithm = "";
  std::string source;
  std::vector<link_input> links;
  std::string user_includes;  // The parts of `source` and `links` that hold the user's #include lines.
  runtime::signature signature;
  std::optional<detail::scheduler> scheduler;  // None for a custom kernel, whose calls give their shape.
  module_needs module;
  bool is_cooperative = false;
};

struct job_recipe {
  const char* algorithm;  // Its folder under lanefold/algorithms.
  std::string job;        // The variable of `body` that holds the job.
  detail::scheduler scheduler;
};

// Puts the types, the prelude and the ops before an entry point that builds the job and runs it.
blueprint write_blueprint(builder& pieces, entry_body& body, const conversions& rules,
                          const job_recipe& recipe);

// The same for a custom kernel, which the statements of `body` call.
blueprint write_kernel_blueprint(builder& pieces, entry_body& body, const conversions& rules);

}  // namespace lanefold::runtime
