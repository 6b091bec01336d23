#include <array>

#include <lanefold/algorithms/select/schedule.hpp>

#include "algorithms/algorithms.hpp"
#include "algorithms/runs.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

// `members` are the input, the chooser and the counts. `outputs` are bounded.
void add_select_job(job_recipe& recipe, const type& item, bool has_flags, std::vector<std::string> members,
                    const std::vector<std::string>& outputs) {
  constexpr std::array schedulers{detail::select_scheduler<1>, detail::select_scheduler<2>,
                                  detail::select_scheduler<3>};
  recipe.folder = "select";
  recipe.scheduler = schedulers.at(outputs.size() - 1)(static_cast<int>(item.bytes), has_flags);

  std::vector<std::string> typed = members;
  for (const std::string& output : outputs) typed.push_back(output + ".items");
  members.push_back(concatenate("lanefold::tuple<", types_of(outputs), ">(", join(outputs), ")"));
  recipe.job = recipe.body.add_variable(
      concatenate("lanefold::detail::select_job<", types_of(typed), ">{", join(members), "}"));
}

std::string add_chooser(entry_body& body, const select_description& select) {
  const std::size_t tests = select.predicates.size() + (select.flags != nullptr ? 1 : 0);
  const std::size_t parts = select.outputs.size();
  if (parts == 0 || parts > 3 || tests != (parts == 3 ? 2 : 1) || (parts == 3 && select.flags != nullptr)) {
    refuse("give either flags or a predicate, or for a three-way partition two predicates");
  }
  if (select.flags != nullptr) {
    check_readable(*select.flags, "the flags");
    check_truth(*select.flags->item, "the flags");
    return body.add_aggregate("by_flags", {body.add_operand(*select.flags, operand_role::flags)});
  }
  std::vector<std::string> predicates;
  for (const op* predicate : select.predicates) {
    check_predicate(*predicate, {select.input->item}, "the predicate");
    predicates.push_back(body.add_op(*predicate));
  }
  return body.add_variable(concatenate("lanefold::detail::by_predicates<", types_of(predicates),
                                       ">{lanefold::tuple<", types_of(predicates), ">(", join(predicates),
                                       ")}"));
}

void check_copy(const conversions& rules, const iterator& input, const iterator& output) {
  check_readable(input, "the input");
  check_writable(output, "an output");
  rules.check_store(*input.item, output, "the input and an output");
}

}  // namespace

job_recipe write_job(builder& pieces, const select_description& select) {
  std::vector<const iterator*> operands = select.outputs;
  operands.insert(operands.end(), {select.input.piece, select.flags, select.out_counts.piece});
  const auto parts = static_cast<int>(select.outputs.size());
  job_recipe recipe(pieces, parts == 1 ? "select" : "partition", conversions(operands));

  entry_body& body = recipe.body;
  const std::string chooser = add_chooser(body, select);
  std::vector<std::string> outputs;
  for (const iterator* output : select.outputs) {
    check_copy(recipe.rules, *select.input, *output);
    outputs.push_back(
        body.add_bounded_output(*output, detail::role_of_part(static_cast<int>(outputs.size()), parts)));
  }
  const item_use counts = parts == 3 ? item_use::two : item_use::one;
  add_select_job(recipe, *select.input->item, select.flags != nullptr,
                 {body.add_operand(*select.input, operand_role::input), chooser,
                  add_count_output(recipe, *select.out_counts, operand_role::result_count, counts)},
                 outputs);
  return recipe;
}

// With values, it selects from a zip of keys and values.
job_recipe write_job(builder& pieces, const unique_description& unique) {
  const auto& [runs, out_keys, values, out_values, out_count] = unique;
  if ((values == nullptr) != (out_values == nullptr)) refuse("the values need both an input and an output");
  const auto with_values = [&](const iterator& keys, const iterator* others) -> const iterator& {
    if (others == nullptr) return keys;
    return pieces.keep(zip_iterator(pieces.types(), nullptr, std::array{&keys, others}));
  };
  const iterator& input = with_values(*runs.keys, values);
  const iterator& output = with_values(*out_keys, out_values);
  job_recipe recipe(pieces, "unique", conversions({&input, &output, out_count.piece}));
  check_copy(recipe.rules, input, output);

  entry_body& body = recipe.body;
  add_select_job(recipe, *input.item, /*has_flags=*/true,
                 {body.add_operand(input, operand_role::input), add_runs(body, runs),
                  add_count_output(recipe, *out_count, operand_role::result_count, item_use::one)},
                 {body.add_bounded_output(output, operand_role::selection)});
  return recipe;
}

}  // namespace lanefold::runtime
