#include <lanefold/algorithms/map/for_each/schedule.hpp>

#include "algorithms/algorithms.hpp"
#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {

job_recipe write_job(builder& pieces, const for_each_description& visit) {
  check_readable(*visit.input, "the input");
  if (visit.function->built_in != nullptr)
    refuse("a built-in op has no effect, so for_each has no use for one");

  job_recipe recipe(pieces, "for_each", conversions({visit.input.piece}));
  recipe.scheduler = detail::for_each_scheduler(packets_of(*visit.input));
  entry_body& body = recipe.body;
  const std::string items = body.add_operand(*visit.input, operand_role::input);
  recipe.job = body.add_aggregate("for_each_job", {items, body.add_op(*visit.function)}, "true");
  return recipe;
}

}  // namespace lanefold::runtime
