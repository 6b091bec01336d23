// What an algorithm's glue makes of a description.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <lanefold/algorithms/framework/schedule.hpp>

#include "describe/builder.hpp"
#include "describe/fit.hpp"
#include "generate/entry_body.hpp"

namespace lanefold::runtime {

struct job_recipe {
  job_recipe(builder& owner, const char* algorithm, conversions allowed)
      : pieces(owner),
        name(algorithm),
        folder(algorithm),
        rules(std::move(allowed)),
        body(owner.target().is_checked) {}

  builder& pieces;
  const char* name;    // For profilers and messages.
  const char* folder;  // Under lanefold/algorithms.
  conversions rules;
  entry_body body;
  std::string job;  // The variable of `body` that holds it.
  detail::scheduler scheduler{};
  int least_resident_blocks = 0;  // As detail::least_resident_blocks.
  bool includes_cub = false;
  std::function<void(std::int64_t)> check_fixed_count;  // Refuses a count for which there is no result.
};

// Checks and adds an output of counts or indices, which are 64-bit integers until they are stored.
inline std::string add_count_output(job_recipe& recipe, const iterator& output, operand_role role,
                                    item_use uses) {
  check_writable(output, detail::role_name(role));
  recipe.rules.check_store(recipe.pieces.types().scalar(scalar_kind::i64), output, detail::role_name(role));
  return recipe.body.add_operand(output, role, uses);
}

// An output's variable, as one that reports a count or index which it cannot hold.
inline std::string add_exact_output(entry_body& body, const std::string& output) {
  body.include("algorithms/framework/exact_output.hpp");
  return body.add_variable(concatenate("lanefold::detail::exact_output(", output, ")"));
}

}  // namespace lanefold::runtime
