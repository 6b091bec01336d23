#include "algorithms/select.hpp"

#include <array>

#include <lanefold/algorithms/select/schedule.hpp>

#include "generate/packets.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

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

}  // namespace

void check_copy(const conversions& rules, const iterator& input, const iterator& output, operand_role role) {
  check_writable(output, detail::role_name(role));
  rules.check_store(*input.item, output, detail::role_name(role));
}

void add_select_job(job_recipe& recipe, const type& item, bool has_flags, std::vector<std::string> members,
                    const std::vector<std::string>& outputs) {
  constexpr std::array schedulers{detail::select_scheduler<1>, detail::select_scheduler<2>,
                                  detail::select_scheduler<3>};
  recipe.folder = "select";
  recipe.scheduler = schedulers.at(outputs.size() - 1)(static_cast<int>(item.bytes), has_flags);
  assert_item_bytes(recipe.body, members.front(), item);

  std::vector<std::string> typed = members;
  for (const std::string& output : outputs) typed.push_back(output + ".items");
  members.push_back(concatenate("lanefold::tuple<", types_of(outputs), ">(", join(outputs), ")"));
  recipe.job = recipe.body.add_variable(
      concatenate("lanefold::detail::select_job<", types_of(typed), ">{", join(members), "}"));
}

job_recipe write_job(builder& pieces, const select_description& select) {
  check_readable(*select.input, "the input");
  std::vector<const iterator*> operands = select.outputs;
  operands.insert(operands.end(), {select.input.piece, select.flags, select.out_counts.piece});
  const auto parts = static_cast<int>(select.outputs.size());
  job_recipe recipe(pieces, parts == 1 ? "select" : "partition", conversions(operands));

  entry_body& body = recipe.body;
  const std::string chooser = add_chooser(body, select);
  std::vector<std::string> outputs;
  for (const iterator* output : select.outputs) {
    const operand_role role = detail::role_of_part(static_cast<int>(outputs.size()), parts);
    check_copy(recipe.rules, *select.input, *output, role);
    outputs.push_back(body.add_bounded_output(*output, role));
  }
  const item_use counts = parts == 3 ? item_use::two : item_use::one;
  add_select_job(recipe, *select.input->item, select.flags != nullptr,
                 {body.add_operand(*select.input, operand_role::input), chooser,
                  add_count_output(recipe, *select.out_counts, operand_role::result_count, counts)},
                 outputs);
  return recipe;
}

}  // namespace lanefold::runtime
