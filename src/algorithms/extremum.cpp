#include <array>

#include <lanefold/algorithms/fold/reduce/job.hpp>
#include <lanefold/algorithms/fold/reduce/schedule.hpp>

#include "algorithms/algorithms.hpp"
#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {

// A reduce of (item, index).
job_recipe write_job(builder& pieces, const extremum_description& extremum) {
  const auto& [input, output, out_index, finds_largest] = extremum;
  check_readable(*input, "the input");
  check_writable(*output, "the output");
  const char* name = finds_largest ? "arg_max" : "arg_min";
  if (!is_ordered(*input->item))
    refuse(name, " needs items that have an order, not the type ", input->item->name);
  job_recipe recipe(pieces, name, conversions({input.piece, output.piece, out_index.piece}));
  recipe.rules.check_store(*input->item, *output, "the input and the output");

  type_table& types = pieces.types();
  const type& indexed_item = types.zip_record(std::array{input->item, &types.scalar(scalar_kind::i64)});
  const auto bytes = static_cast<int>(indexed_item.bytes);
  const int length =
      detail::reduce_packet_length(bytes, packets_of(*input).length, input->item->number().exists());
  recipe.folder = "reduce";
  recipe.scheduler = detail::reduce_scheduler(bytes, length);
  recipe.check_fixed_count = detail::check_has_extremum;

  entry_body& body = recipe.body;
  body.include("algorithms/fold/reduce/extremum.hpp");
  // Under NVRTC, int64_t is not the type that first_extremum takes.
  const std::string indices =
      body.add_iterator("counting", {body.add_variable("lanefold::detail::int64{0}")});
  const std::string pairs =
      body.add_iterator("zip", {body.add_operand(*input, operand_role::input), indices});
  const std::string results = body.add_iterator(
      "zip", {body.add_operand(*output, operand_role::output, item_use::one),
              add_exact_output(
                  body, add_count_output(recipe, *out_index, operand_role::result_indices, item_use::one))});
  const std::string op = body.add_variable(
      concatenate("lanefold::detail::first_extremum<", finds_largest ? "false" : "true", ">{}"));
  const std::string pair = concatenate("lanefold::detail::value_of<", types_of({pairs}), ">");
  assert_item_bytes(body, pairs, indexed_item);
  recipe.job =
      body.add_aggregate("reduce_job", {pairs, results, op, body.add_variable("lanefold::no_init_t{}")},
                         concatenate(pair, ", ", length));
  return recipe;
}

}  // namespace lanefold::runtime
