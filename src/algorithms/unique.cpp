#include <array>

#include "algorithms/runs.hpp"
#include "algorithms/select.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {

// A select of the first key of each run. With values, it selects from a zip of keys and values.
job_recipe write_job(builder& pieces, const unique_description& unique) {
  const iterator* input = unique.runs.keys.piece;
  const iterator* output = unique.out_keys.piece;
  const bool has_values = unique.values != nullptr;
  if (has_values != (unique.out_values != nullptr)) refuse("the values need both an input and an output");
  if (has_values) {
    check_readable(*unique.values, "the input");
    input = &pieces.keep(zip_iterator(pieces.types(), nullptr, std::array{input, unique.values}));
    output = &pieces.keep(zip_iterator(pieces.types(), nullptr, std::array{output, unique.out_values}));
  }

  job_recipe recipe(pieces, has_values ? "unique_by_key" : "unique",
                    conversions({input, output, unique.out_count.piece}));
  check_copy(recipe.rules, *unique.runs.keys, *unique.out_keys,
             has_values ? operand_role::result_keys : operand_role::output);
  if (has_values) check_copy(recipe.rules, *unique.values, *unique.out_values, operand_role::output);

  entry_body& body = recipe.body;
  const std::string runs =
      add_runs(body, unique.runs, has_values ? operand_role::unique_keys : operand_role::unique_items);
  std::string items = runs + ".keys";
  if (has_values)
    items = body.add_iterator("zip", {items, body.add_operand(*unique.values, operand_role::input)});
  const std::string results = body.add_bounded_output(*output, operand_role::selection);
  const std::string count =
      add_count_output(recipe, *unique.out_count, operand_role::result_count, item_use::one);
  add_select_job(recipe, *input->item, /*has_flags=*/true, {items, runs, count}, {results});
  return recipe;
}

}  // namespace lanefold::runtime
