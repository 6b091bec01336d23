#include <lanefold/algorithms/transform/schedule.hpp>

#include "algorithms/algorithms.hpp"
#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {

job_recipe write_job(builder& pieces, const for_each_description& visit) {
  check_readable(*visit.input, "the input");
  if (visit.function->built_in != nullptr)
    refuse("a built-in op has no effect, so for_each has no use for one");

  job_recipe recipe(pieces, "for_each", conversions({visit.input.piece}));
  const detail::packet_facts packets = packets_of(*visit.input);
  recipe.folder = "transform";
  recipe.scheduler = detail::transform_scheduler(packets.leaf_bytes, packets.length);

  entry_body& body = recipe.body;
  body.include("algorithms/transform/visit.hpp");
  const std::string items = body.add_iterator("zip", {body.add_operand(*visit.input, operand_role::input)});
  const std::string nowhere = body.add_operand(discard_iterator(*visit.input->item), operand_role::output);
  const std::string function = body.add_aggregate("visit_copy", {body.add_op(*visit.function)});
  recipe.job = body.add_aggregate("transform_job", {items, nowhere, function}, concatenate(packets.length));
  return recipe;
}

}  // namespace lanefold::runtime
