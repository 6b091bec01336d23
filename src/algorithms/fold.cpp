#include "algorithms/fold.hpp"

#include <array>

#include "limits.hpp"

namespace lanefold::runtime {
namespace {

// The number that an output stores, if it stores what it is given.
detail::number stored_number(const iterator* output) {
  if (output == nullptr || output->kind == iterator_kind::transform_output) return {};
  if (output->parts.empty() || output->kind == iterator_kind::zip) return output->item->number();
  return stored_number(&output->base());
}

const type& choose_accumulator(type_table& types, const fold_description& fold, const iterator* total) {
  if (fold.accumulator != nullptr) return *fold.accumulator;
  if (fold.function.built_in == nullptr) return *fold.function.result;

  const type& first_value = fold.init != nullptr ? *fold.init->item : *fold.input.item;
  if (!first_value.number().exists()) return first_value;
  const detail::number init = fold.init != nullptr ? fold.init->item->number() : detail::number{};
  return types.scalar(detail::accumulator_number(fold.input.item->number(), init, stored_number(&fold.output),
                                                 stored_number(total),
                                                 fold.function.built_in->widens_accumulator()));
}

void check_fold_op(type_table& types, const op& function, const type& accumulator, const conversions& rules) {
  check_arity(function, 2);
  check_argument(function, accumulator);
  const type* result = function.result;
  if (function.built_in != nullptr && function.built_in->gives_bool)
    result = &types.scalar(scalar_kind::boolean);
  if (result != nullptr) rules.check(*result, accumulator, "the op's result and the accumulator");
}

}  // namespace

checked_fold check_fold(type_table& types, const fold_description& fold, const iterator* total) {
  check_readable(fold.input, "the input");
  check_writable(fold.output, "the output");
  if (fold.init != nullptr) check_readable(*fold.init, "the init");
  if (total != nullptr) check_writable(*total, "the total");

  conversions rules(std::array{&fold.input, &fold.output, fold.init, total});
  const type& accumulator = choose_accumulator(types, fold, total);
  limits::item_bytes.check(accumulator.bytes);
  rules.check(*fold.input.item, accumulator, "the input and the accumulator");
  if (fold.init != nullptr) rules.check(*fold.init->item, accumulator, "the init and the accumulator");
  check_fold_op(types, fold.function, accumulator, rules);
  rules.check_store(accumulator, fold.output, "the accumulator and the output");
  if (total != nullptr) rules.check_store(accumulator, *total, "the accumulator and the total");
  return {.rules = std::move(rules), .accumulator = accumulator};
}

std::vector<std::string> add_fold(entry_body& body, const fold_description& fold, bool has_single_output) {
  const std::string input = body.add_operand(fold.input, operand_role::input);
  const std::string output = body.add_operand(fold.output, operand_role::output,
                                              has_single_output ? item_use::one : item_use::count);
  std::string function = body.add_op(fold.function);
  if (fold.function.commutative) {
    function = body.add_variable(concatenate("lanefold::commutative(", function, ")"));
  }
  const std::string init = fold.init != nullptr
                               ? body.add_operand(*fold.init, operand_role::init, item_use::one)
                               : body.add_variable("lanefold::no_init_t{}");
  return {input, output, function, init};
}

}  // namespace lanefold::runtime
