#include <lanefold/algorithms/map/transform/schedule.hpp>

#include "algorithms/algorithms.hpp"

namespace lanefold::runtime {

job_recipe write_job(builder& pieces, const search_description& search) {
  const auto& [sorted, sorted_count, input, output, given_less, finds_upper] = search;
  check_readable(*sorted, "the sorted input");
  check_readable(*input, "the input");
  const op built_in = builtin_op("less");
  const op& less = given_less != nullptr ? *given_less : built_in;
  check_predicate(less, {sorted->item, input->item}, "the ordering");

  job_recipe recipe(pieces, finds_upper ? "upper_bound" : "lower_bound",
                    conversions({sorted.piece, input.piece, output.piece}));
  recipe.folder = "transform";
  recipe.scheduler = detail::search_scheduler();

  entry_body& body = recipe.body;
  const bool is_on_host = pieces.target().backend == backend_kind::host;
  body.include(is_on_host ? "algorithms/map/search/find_bound.hpp" : "algorithms/map/search/kernel.hpp");
  const std::string items = body.add_operand(*sorted, operand_role::sorted, item_use::extent);
  const std::string count = body.add_extent(sorted_count, "the number of sorted items");
  const std::string order = body.add_op(less);
  const char* side = is_on_host ? "on_host" : "in_kernel";
  const char* bound = finds_upper ? "upper" : "lower";
  const std::string finder_type =
      concatenate("lanefold::detail::find_bound<lanefold::detail::", side,
                  ", lanefold::detail::bound_kind::", bound, ", ", types_of({items, order}), ">");
  const std::string finder =
      body.add_variable(concatenate(finder_type, "{", join({items, count, order}), "}"));

  const std::string queries = body.add_iterator("zip", {body.add_operand(*input, operand_role::input)});
  const std::string places =
      add_exact_output(body, add_count_output(recipe, *output, operand_role::output, item_use::count));
  recipe.job = body.add_aggregate("transform_job", {queries, places, finder}, "1");
  return recipe;
}

}  // namespace lanefold::runtime
