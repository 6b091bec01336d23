#include <lanefold/algorithms/map/transform/job.hpp>
#include <lanefold/algorithms/map/transform/schedule.hpp>

#include "algorithms/algorithms.hpp"
#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

// For numbers it may be narrower than the true result, but converts to the same types.
const type& result_type(type_table& types, const transform_description& transform) {
  const op& function = *transform.function;
  if (function.built_in == nullptr) return declared_result(function);

  check_arity(function, transform.inputs.size());
  const type& first = *transform.inputs.front()->item;
  const type& last = *transform.inputs.back()->item;
  check_argument(function, first);
  check_argument(function, last);
  if (first.number().exists() != last.number().exists() || first.fields.size() != last.fields.size()) {
    refuse("the built-in op ", function.built_in->name, " cannot combine the types ", first.name, " and ",
           last.name);
  }
  if (function.built_in->gives_bool) return types.scalar(scalar_kind::boolean);
  return last.is_complex() ? last : first;
}

conversions check_transform(type_table& types, const transform_description& transform) {
  for (const iterator* input : transform.inputs) check_readable(*input, "an input");
  check_writable(*transform.output, "the output");

  std::vector<const iterator*> operands = transform.inputs;
  operands.push_back(transform.output.piece);
  conversions rules(operands);
  rules.check_store(result_type(types, transform), *transform.output, "the op's result and the output");
  return rules;
}

// An iterator over tuples of the op's arguments.
std::string add_inputs(entry_body& body, const std::vector<const iterator*>& inputs) {
  if (inputs.empty()) return body.add_iterator("constant", {body.add_variable("lanefold::tuple<>{}")});
  std::vector<std::string> parts;
  parts.reserve(inputs.size());
  for (const iterator* input : inputs) parts.push_back(body.add_operand(*input, operand_role::input));
  return body.add_iterator("zip", parts);
}

}  // namespace

job_recipe write_job(builder& pieces, const transform_description& transform) {
  job_recipe recipe(pieces, "transform", check_transform(pieces.types(), transform));
  entry_body& body = recipe.body;
  const std::string inputs = add_inputs(body, transform.inputs);
  const std::string output = body.add_operand(*transform.output, operand_role::output);

  const detail::packet_facts read = packets_of(transform.inputs);
  const detail::packet_facts written = packets_of(*transform.output);
  assert_packets(body, inputs, read);
  assert_packets(body, output, written);
  const int length = detail::transform_packet_length(read.length, written.length);
  recipe.scheduler = detail::transform_scheduler(read.leaf_bytes, length);
  recipe.job = body.add_aggregate("transform_job", {inputs, output, body.add_op(*transform.function)},
                                  concatenate(length));
  return recipe;
}

}  // namespace lanefold::runtime
