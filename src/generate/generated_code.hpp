// All that a plan is made from: its source and linked code, what it asks of each call, and how it is run.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lanefold/algorithms/framework/schedule.hpp>

#include "compile/program.hpp"
#include "describe/builder.hpp"
#include "describe/fit.hpp"
#include "generate/call_contract.hpp"
#include "generate/entry_body.hpp"
#include "generate/job_source.hpp"
#include "generate/module_needs.hpp"

namespace lanefold::runtime {

struct generated_code {
  const char* algorithm = "";
  std::string source;
  std::vector<link_input> links;
  std::string user_includes;  // The parts of `source` and `links` that hold the user's #include lines.
  call_contract contract;
  std::optional<detail::scheduler> scheduler;  // None for a custom kernel, whose calls give their shape.
  module_needs module;
  bool is_cooperative = false;
  const type* accumulator = nullptr;
  std::unique_ptr<builder> pieces;  // It owns the types of the accumulator and the slots.
};

// Puts the types, the prelude and the ops before an entry point that builds the job and runs it.
generated_code generate_code(job_source& job);

// The same for a custom kernel, which the statements of `body` call.
generated_code generate_kernel_code(builder& pieces, entry_body& body, const conversions& rules);

}  // namespace lanefold::runtime
