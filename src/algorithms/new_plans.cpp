#include "algorithms/new_plans.hpp"

#include <string_view>
#include <type_traits>
#include <variant>

#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

void check_associative(const fold_description& fold) {
  const builtin* built_in = fold.function->built_in;
  if (built_in == nullptr) return;
  const bool widens_for_init = fold.init != nullptr && fold.input->item->scalar == scalar_kind::boolean;
  const type& of_values = widens_for_init ? *fold.init->item : *fold.input->item;
  if (!built_in->is_never_associative(fold.accumulator != nullptr ? *fold.accumulator : of_values)) return;
  refuse("the built-in op ", built_in->name, " is not associative, as the op of a scan or reduce must be");
}

void check_not_narrowed(const type& item, const type& stored, std::string_view what) {
  if (item.number().exists() && stored.number().exists() &&
      !detail::holds_every(stored.number(), item.number())) {
    refuse("the sort's output would narrow its ", what, " from ", item.name, " to ", stored.name);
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

void check_not_narrowed(const sorted_items& items) {
  if (items.out_keys != nullptr) check_not_narrowed(*items.keys->item, *items.out_keys, "keys");
  if (items.values != nullptr && items.out_values != nullptr) {
    check_not_narrowed(*items.values->item, *items.out_values, "values");
  }
}

}  // namespace

void check_new_plan(const algorithm_description& algorithm) {
  const auto check = []<class Algorithm>(const Algorithm& described) {
    if constexpr (std::is_same_v<Algorithm, fold_description>) {
      check_associative(described);
    } else if constexpr (requires { described.fold; }) {
      check_associative(described.fold);
    } else if constexpr (detail::is_one_of<Algorithm, merge_sort_description, radix_sort_description>) {
      check_not_narrowed(described.items);
    }
  };
  std::visit(check, algorithm);
}

}  // namespace lanefold::runtime
