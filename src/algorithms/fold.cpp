#include "algorithms/fold.hpp"

#include <algorithm>
#include <array>

#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

// The type that an output counts as. What a function takes is unknown, and must not make integers wrap.
const type* counted_type(type_table& types, const iterator* output) {
  if (output == nullptr) return nullptr;
  if (output->kind == iterator_kind::transform_output) return &types.scalar(scalar_kind::i64);
  if (output->parts.empty()) return output->item;
  if (output->kind != iterator_kind::zip) return counted_type(types, &output->base());

  std::vector<const type*> fields;
  bool stores_items = true;
  for (const iterator* part : output->parts) {
    fields.push_back(counted_type(types, part));
    stores_items = stores_items && fields.back() == part->item;
  }
  return stores_items ? output->item : &types.zip_record(fields);
}

// The types that the accumulator follows from. All but the input may be null.
struct value_types {
  const type* input;
  const type* init;
  const type* output;
  const type* total;

  [[nodiscard]] value_types of_field(std::size_t index) const {
    const auto field_of = [&](const type* record) {
      const bool matches = record != nullptr && record->fields.size() == input->fields.size();
      return matches ? record->fields[index].held : nullptr;
    };
    // Only a function takes a record and counts as a number.
    const auto of_output = [&](const type* stored) {
      return stored != nullptr && stored->is_integer() ? stored : field_of(stored);
    };
    return {field_of(input), field_of(init), of_output(output), of_output(total)};
  }
};

bool has_narrow_floats(const type& record) {
  return record.kind == type_kind::named_struct && record.splits_into_fields() &&
         std::ranges::any_of(record.fields,
                             [](const field& member) { return member.held->number().is_narrow_float(); });
}

const type& widened_fields(type_table& types, const type& record) {
  std::vector<const type*> fields;
  fields.reserve(record.fields.size());
  for (const field& member : record.fields) {
    fields.push_back(member.held->number().is_narrow_float() ? &types.scalar(scalar_kind::f32) : member.held);
  }
  return types.zip_record(fields);
}

const type& accumulator_of_values(type_table& types, const value_types& values, bool widens) {
  const type& input = *values.input;
  const type& first_value = values.init != nullptr ? *values.init : input;
  if (first_value.number().exists()) {
    const auto number_of = [](const type* value) {
      return value != nullptr ? value->number() : detail::number{};
    };
    return types.scalar(detail::accumulator_number(
        input.number(), number_of(values.init), number_of(values.output), number_of(values.total), widens));
  }
  // A struct's 16-bit floats are summed in a zip's item, which converts back to it.
  const bool stores_records = values.output != nullptr && values.output->is_record();
  if (widens && stores_records && has_narrow_floats(first_value)) return widened_fields(types, first_value);
  const bool are_zips = input.kind == type_kind::zip_record && first_value.kind == type_kind::zip_record;
  if (!are_zips || input.fields.size() != first_value.fields.size()) return first_value;

  std::vector<const type*> fields(input.fields.size());
  for (std::size_t index = 0; index < fields.size(); ++index) {
    fields[index] = &accumulator_of_values(types, values.of_field(index), widens);
  }
  return types.zip_record(fields);
}

const type& choose_accumulator(type_table& types, const fold_description& fold, const iterator* total) {
  const builtin* built_in = fold.function->built_in;
  const bool has_real_numbers = fold.input->item->is_real_number() &&
                                (fold.accumulator == nullptr || fold.accumulator->is_real_number());
  if (built_in != nullptr && built_in->is_logical() && has_real_numbers)
    return types.scalar(scalar_kind::boolean);
  if (fold.accumulator != nullptr) return *fold.accumulator;
  if (built_in == nullptr) return declared_result(*fold.function);
  const value_types values{.input = fold.input->item,
                           .init = fold.init != nullptr ? fold.init->item : nullptr,
                           .output = counted_type(types, fold.output.piece),
                           .total = counted_type(types, total)};
  return accumulator_of_values(types, values, built_in->widens_accumulator());
}

void check_fold_op(type_table& types, const op& function, const type& accumulator, const conversions& rules) {
  check_arity(function, 2);
  check_argument(function, accumulator);
  const type* result = function.built_in == nullptr ? &declared_result(function) : nullptr;
  if (function.built_in != nullptr && function.built_in->gives_bool)
    result = &types.scalar(scalar_kind::boolean);
  if (result != nullptr) rules.check(*result, accumulator, "the op's result and the accumulator");
}

std::string add_fold_op(entry_body& body, const op& function) {
  const std::string plain = body.add_op(function);
  return function.commutative ? body.add_variable(concatenate("lanefold::commutative(", plain, ")")) : plain;
}

std::string add_init(entry_body& body, const iterator* init, operand_role role) {
  return init != nullptr ? body.add_operand(*init, role, item_use::one)
                         : body.add_variable("lanefold::no_init_t{}");
}

}  // namespace

checked_fold check_fold(type_table& types, const fold_description& fold, const iterator* total,
                        std::vector<const iterator*> other_operands) {
  check_readable(*fold.input, "the input");
  check_writable(*fold.output, "the output");
  if (fold.init != nullptr) check_readable(*fold.init, "the init");
  if (total != nullptr) check_writable(*total, "the total");

  other_operands.insert(other_operands.end(), {fold.input.piece, fold.output.piece, fold.init, total});
  conversions rules(other_operands);
  const type& accumulator = choose_accumulator(types, fold, total);
  limits::item_bytes.check(accumulator.bytes);
  rules.add_accumulator(accumulator);
  rules.check(*fold.input->item, accumulator, "the input and the accumulator");
  if (fold.init != nullptr) rules.check(*fold.init->item, accumulator, "the init and the accumulator");
  check_fold_op(types, *fold.function, accumulator, rules);
  rules.check_store(accumulator, *fold.output, "the accumulator and the output");
  if (total != nullptr) rules.check_store(accumulator, *total, "the accumulator and the total");
  return {.rules = std::move(rules), .accumulator = accumulator};
}

detail::fold_kind scan_kind(const fold_description& fold, bool is_exclusive) {
  if (is_exclusive && fold.init == nullptr) refuse("an exclusive scan needs an init");
  return is_exclusive ? detail::fold_kind::exclusive_scan : detail::fold_kind::inclusive_scan;
}

std::vector<std::string> add_fold(entry_body& body, const fold_description& fold, item_use output_use) {
  return {body.add_operand(*fold.input, operand_role::input),
          body.add_operand(*fold.output, operand_role::output, output_use), add_fold_op(body, *fold.function),
          add_init(body, fold.init, operand_role::init)};
}

std::vector<std::string> add_segment_fold(entry_body& body, const fold_description& fold,
                                          const std::string& output) {
  return {body.add_operand(*fold.input, operand_role::input), output, add_fold_op(body, *fold.function),
          add_init(body, fold.init, operand_role::segment_init)};
}

std::string add_segmented_job(entry_body& body, const type& accumulator, detail::fold_kind kind,
                              const std::string& segments, std::vector<std::string> members) {
  constexpr std::array kinds{"inclusive_scan", "exclusive_scan", "reduce"};
  members.insert(members.begin(), segments);
  return body.add_aggregate("segmented_job", members,
                            concatenate(body.types().spell(accumulator), ", lanefold::detail::fold_kind::",
                                        kinds.at(static_cast<std::size_t>(kind))));
}

}  // namespace lanefold::runtime
