#include "algorithms/accumulator.hpp"

#include <algorithm>
#include <array>
#include <vector>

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
  const bool are_zips = input.is_tuple() && first_value.is_tuple();
  if (!are_zips || input.fields.size() != first_value.fields.size()) return first_value;

  std::vector<const type*> fields(input.fields.size());
  for (std::size_t index = 0; index < fields.size(); ++index) {
    fields[index] = &accumulator_of_values(types, values.of_field(index), widens);
  }
  return types.zip_record(fields);
}

// One number's type stands for every field of a zip's item.
const type* in_every_field(type_table& types, const type* given, const type& input) {
  if (!given->number().exists() || input.kind != type_kind::zip_record) return given;
  std::vector<const type*> fields;
  fields.reserve(input.fields.size());
  for (const field& member : input.fields) fields.push_back(in_every_field(types, given, *member.held));
  return &types.zip_record(fields);
}

// The fields of an affine map meet in their common type. A struct that goes to a function must stay one.
const type* balanced(type_table& types, const type* map, const type* output) {
  const detail::affine_numbers given = affine_numbers_of(*map);
  const bool may_change = map->kind == type_kind::zip_record || (output != nullptr && output->is_record());
  if (!given.exist() || !may_change) return map;
  const detail::affine_numbers chosen = given.accumulated();
  if (chosen.factor == given.factor && chosen.offset == given.offset) return map;
  return &types.zip_record(std::array{&types.scalar(chosen.factor), &types.scalar(chosen.offset)});
}

}  // namespace

const type& accumulator_of(type_table& types, const algorithm_description& fold) {
  const op& function = fold.function("op");
  const builtin* built_in = function.built_in;
  const type& input = *fold.items("in").item;
  const type* given = fold.find_type("accumulator");
  const bool has_real_numbers = input.is_real_number() && (given == nullptr || given->is_real_number());
  if (built_in != nullptr && built_in->is_logical() && has_real_numbers) {
    return types.scalar(scalar_kind::boolean);
  }
  if (given != nullptr) return *in_every_field(types, given, input);
  if (built_in == nullptr) return declared_result(function);
  const iterator* init = init_of(fold);
  const value_types values{.input = &input,
                           .init = init != nullptr ? init->item : nullptr,
                           .output = counted_type(types, fold.find_iterator("out")),
                           .total = counted_type(types, fold.find_iterator("total"))};
  const type& chosen = accumulator_of_values(types, values, built_in->widens_accumulator());
  return built_in->domain == op_domain::affine_maps ? *balanced(types, &chosen, values.output) : chosen;
}

}  // namespace lanefold::runtime
