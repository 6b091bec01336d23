// All that a plan is made from: its source and linked code, what it asks of each call, and how it is run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lanefold/algorithms/framework/schedule.hpp>

#include "compile/program.hpp"
#include "describe/builder.hpp"
#include "describe/fit.hpp"
#include "generate/entry_body.hpp"
#include "generate/job_recipe.hpp"
#include "generate/module_needs.hpp"
#include "generate/signature.hpp"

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

// Puts the types, the prelude and the ops before an entry point that builds the job and runs it.
// `future_count` may be null.
blueprint write_blueprint(job_recipe recipe, const iterator* future_count);

// The same for a custom kernel, which the statements of `body` call.
blueprint write_kernel_blueprint(builder& pieces, entry_body& body, const conversions& rules);

}  // namespace lanefold::runtime
