#include "describe/new_plans.hpp"

#include <string_view>

#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

void check_associative(const op& function, const algorithm_description& fold) {
  const builtin* built_in = function.built_in;
  if (built_in == nullptr) return;
  const iterator* init = init_of(fold);
  const bool widens_for_init = init != nullptr && fold.items("in").item->scalar == scalar_kind::boolean;
  const type* given = fold.find_type("accumulator");
  const type& operand = given != nullptr ? *given : *(widens_for_init ? *init : fold.items("in")).item;
  if (!built_in->is_never_associative(operand)) return;
  refuse("the built-in op ", built_in->name, " is not associative, as the op of a scan or reduce must be");
}

void check_not_narrowed(const type& item, const type& stored, std::string_view what) {
  if (item.number().exists() && stored.number().exists() &&
      !detail::holds_every(stored.number(), item.number())) {
    refuse("the output would narrow its ", what, " from ", item.name, " to ", stored.name);
  }
  if (item.fields.size() != stored.fields.size()) return;
  for (std::size_t index = 0; index < item.fields.size(); ++index) {
    check_not_narrowed(*item.fields[index].held, *stored.fields[index].held, what);
  }
}

void check_not_narrowed(const type& item, const iterator& output, std::string_view what) {
  if (output.kind == iterator_kind::buffer) {
    check_not_narrowed(item, *output.item, what);
  } else if (output.kind == iterator_kind::zip) {
    const bool has_struct = output.item->kind == type_kind::named_struct;
    if (has_struct) check_not_narrowed(item, *output.item, what);
    if (item.fields.size() != output.parts.size()) return;
    for (std::size_t index = 0; index < item.fields.size(); ++index) {
      check_not_narrowed(*item.fields[index].held, *output.parts[index], what);
    }
  } else if (output.kind != iterator_kind::transform_output && !output.parts.empty()) {
    check_not_narrowed(item, output.base(), what);
  }
}

}  // namespace

void check_new_plan(const algorithm_description& algorithm) {
  algorithm.check_complete();
  for (const auto& [given, value] : algorithm.values()) {
    if (given->must_be_associative) check_associative(algorithm.function(given->name), algorithm);
    if (given->must_not_narrow) {
      const bool are_values = given->name == "out" && algorithm.has("out_keys");
      check_not_narrowed(*algorithm.items(given->source).item, algorithm.items(given->name),
                         are_values ? "values" : "keys");
    }
  }
}

}  // namespace lanefold::runtime
