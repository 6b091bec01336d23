#include "generate/entry_body.hpp"

#include <algorithm>
#include <array>

#include <lanefold/algorithms/map/transposing/job.hpp>
#include <lanefold/iterators/index_map.hpp>
#include <lanefold/iterators/shifted.hpp>

#include "generate/op_definition.hpp"
#include "generate/routes.hpp"
#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

// In the order of the C ABI's enumerators.
constexpr std::array<const char*, 4> load_hints{"normal", "streaming", "read_only", "global_only"};

constexpr std::size_t index_bytes = sizeof(std::int64_t);

}  // namespace

std::string types_of(const std::vector<std::string>& variables) {
  std::vector<std::string> types;
  types.reserve(variables.size());
  for (const std::string& variable : variables) types.push_back(concatenate("decltype(", variable, ")"));
  return join(types);
}

std::string entry_body::add_operand(const iterator& tree, operand_role role, item_use uses) {
  operand described{.role = role, .uses = uses, .shape = {}};
  std::string variable = add_node(tree, detail::is_written(role), described.shape);
  if (is_checked_ && has_permutation(&tree)) {
    const std::string count =
        uses == item_use::count ? "lanefold::detail::every_item" : add_measure(described.used_parameter);
    add_check("job", concatenate("index_check<", types_of({variable}), ">{", variable, ", ", count, "}"),
              role);
  }
  if (const detail::route_facts routes = routes_of(tree); routes.count > 0 && detail::is_written(role)) {
    add_statement(assertion_of(routes, variable));
    const std::string count = add_measure(described.used_parameter);
    for (int route = 0; route < routes.count; ++route)
      routes_.push_back({variable, route, count, role, uses});
  }
  contract_.operands.push_back(std::move(described));
  return variable;
}

std::string entry_body::add_inputs(std::span<const iterator* const> trees) {
  if (trees.empty()) return add_iterator("constant", {add_variable("lanefold::tuple<>{}")});
  std::vector<std::string> parts;
  for (const iterator* tree : trees) parts.push_back(add_operand(*tree, operand_role::input));
  return add_iterator("zip", parts);
}

std::string entry_body::add_bounded_output(const iterator& tree, operand_role role,
                                           std::string_view adaptor) {
  std::string items = add_operand(tree, role, item_use::up_to_count);
  if (!adaptor.empty()) items = add_variable(concatenate("lanefold::detail::", adaptor, "(", items, ")"));
  const std::string capacity = add_measure(contract_.operands.back().used_parameter);
  return add_variable(
      concatenate("lanefold::detail::bounded_output<", types_of({items}), ">{", items, ", ", capacity, "}"));
}

std::string entry_body::add_size(slot_index slot, std::string_view meaning, schedule_size size) {
  if (size == schedule_size::extent) contract_.extent_slot = contract_.slots.size();
  if (size == schedule_size::width) contract_.width_slot = contract_.slots.size();
  use_slot({.slot = slot,
            .bytes = index_bytes,
            .meaning = concatenate(meaning, " as an int64_t"),
            .parameter = parameters_.size()});
  return add_parameter("int64_t", index_bytes, index_bytes);
}

std::string entry_body::add_matrices() {
  contract_.matrices_parameter = parameters_.size();
  return add_parameter("lanefold::detail::matrix_shape", sizeof(detail::matrix_shape), index_bytes);
}

std::string entry_body::add_measure(std::optional<std::size_t>& number) {
  if (number) return parameters_[*number].name;
  number = parameters_.size();
  return add_parameter("int64_t", index_bytes, index_bytes);
}

std::string entry_body::add_aggregate(std::string_view name, const std::vector<std::string>& members,
                                      std::string_view leading) {
  return add_variable(concatenate("lanefold::detail::", name, "<", leading, leading.empty() ? "" : ", ",
                                  types_of(members), ">{", join(members), "}"));
}

void entry_body::add_check(std::string_view header, std::string_view check, operand_role role) {
  include(concatenate("algorithms/framework/check/", header, ".hpp"));
  checks_.push_back(add_variable(concatenate("lanefold::detail::", check)));
  contract_.checked_roles.push_back(role);
}

std::string entry_body::add_op(const op& function) {
  if (function.built_in != nullptr) {
    include("operators.hpp");
    return add_variable(concatenate("lanefold::", function.built_in->name, "{}"));
  }
  auto known = std::ranges::find_if(source_ops_, [&](const op* other) { return *other == function; });
  if (known == source_ops_.end()) known = source_ops_.insert(known, &function);
  const auto number = static_cast<std::size_t>(known - source_ops_.begin()) + 1;

  if (function.result != nullptr) types_.spell(*function.result);
  std::string state;
  if (function.state != nullptr) {
    state = concatenate(holds_state_by_address(function) ? "&" : "",
                        add_value(function.state_slot, *function.state, "an op's state"));
    contract_.slots.back().is_state = true;
  }
  return add_variable(concatenate(functor_name(number), "{", state, "}"));
}

std::string entry_body::add_variable(std::string_view value) {
  std::string name = concatenate("node_", statements_.size());
  add_statement(concatenate("auto ", name, " = ", value, ";"));
  return name;
}

void entry_body::include(std::string path) {
  if (std::ranges::find(headers_, path) == headers_.end()) headers_.push_back(std::move(path));
}

std::string entry_body::add_node(const iterator& node, bool is_written, extent& shape) {
  shape = extent_of(node);
  std::vector<std::string> parts;
  parts.reserve(node.parts.size());
  for (std::size_t i = 0; i < node.parts.size(); ++i) {
    parts.push_back(add_node(*node.parts[i], is_written && !node.only_reads(i), shape.parts.emplace_back()));
  }

  switch (node.kind) {
    case iterator_kind::buffer:
      return add_buffer(node, is_written);
    case iterator_kind::constant:
      return add_iterator("constant", {add_variable(add_value(node.slot, *node.item, "a constant"))});
    case iterator_kind::counting:
      return add_iterator("counting", {add_variable(add_value(node.slot, *node.item, "a counting start"))});
    case iterator_kind::generate: {
      const std::string indices = add_iterator("counting", {add_variable("int64_t{0}")});
      return add_iterator("transform", {indices, add_op(*node.function)});
    }
    case iterator_kind::discard:
      include("iterators/discard.hpp");
      return add_variable("lanefold::discard_iterator{}");
    case iterator_kind::take:  // It only bounds the count, and moves the end that a reverse starts from.
      use_slot({.slot = node.slot, .bytes = index_bytes, .meaning = "the int64_t length of a take"});
      return parts.front();
    case iterator_kind::reverse:
      return add_reverse(parts.front(), shape);
    case iterator_kind::strided: {
      include("iterators/strided.hpp");
      use_slot({.slot = node.slot,
                .bytes = index_bytes,
                .meaning = "an int64_t stride",
                .parameter = parameters_.size()});
      const std::string stride = add_parameter("int64_t", index_bytes, index_bytes);
      return add_variable(concatenate("lanefold::strided_iterator<", types_of(parts), ">(", parts.front(),
                                      ", ", stride, ")"));
    }
    case iterator_kind::transform:
      return add_iterator("transform", {parts.front(), add_op(*node.function)});
    case iterator_kind::transform_output:
      parts.push_back(add_op(*node.function));
      return node.combines() ? add_combine_output(parts) : add_iterator("transform_output", parts);
    case iterator_kind::permutation:
      include("iterators/permutation.hpp");
      return add_variable(concatenate("lanefold::permutation_iterator<", types_of(parts), ">(", join(parts),
                                      ", ", add_measure(shape.measure_parameter), ")"));
    case iterator_kind::distinct:
      return add_iterator("distinct", parts);
    case iterator_kind::zip:
      return add_zip(node, is_written, parts);
    case iterator_kind::cache_modified:
      include("iterators/cache_modified.hpp");
      return add_variable(concatenate("lanefold::cache_modified<lanefold::load_hint::",
                                      load_hints.at(node.load_hint), ">(", parts.front(), ")"));
    case iterator_kind::layout:
      return add_layout(node, is_written, parts.front(), shape);
    case iterator_kind::shifted:
      return add_shifted(node, parts.front(), shape);
    case iterator_kind::shuffle:
      return add_shuffle(node);
  }
  fail(error_code::internal, "an iterator of no known kind");
}

std::string entry_body::add_buffer(const iterator& node, bool is_written) {
  use_slot({.slot = node.slot,
            .is_buffer = true,
            .alignment = node.item->alignment,
            .meaning = "a buffer of " + node.item->name,
            .parameter = parameters_.size(),
            .held = layout_of(*node.item),
            .item = node.item,
            .is_written = is_written});
  const std::string pointer = types_.spell(*node.item) + (is_written ? "*" : " const*");
  return add_variable(add_parameter(pointer, sizeof(void*), alignof(void*)));
}

std::string entry_body::add_reverse(const std::string& base, extent& shape) {
  const std::string length = add_measure(shape.measure_parameter);
  return add_iterator("reverse", {add_variable(concatenate(base, " + ", length))});
}

// The slot has the caller's numbers. The code gets the index map that each call makes of them.
std::string entry_body::add_layout(const iterator& node, bool is_written, const std::string& memory,
                                   extent& shape) {
  include("iterators/layout.hpp");
  use_slot({.slot = node.slot,
            .bytes = node.layout_numbers->bytes,
            .meaning = concatenate("a layout of rank ", node.rank),
            .held = layout_of(*node.layout_numbers),
            .item = node.layout_numbers});
  shape.measure_parameter = parameters_.size();
  const std::size_t bytes = sizeof(detail::layout_bounds) + node.rank * sizeof(detail::dimension);
  const std::string map =
      add_parameter(concatenate("lanefold::detail::index_map<", node.rank, ">"), bytes, index_bytes);
  return add_variable(concatenate("lanefold::layout_iterator<", types_.spell(*node.item),
                                  is_written ? "" : " const", ", ", node.rank, ">(", memory, ", ", map, ")"));
}

// As for a layout, the code gets what each call makes of the caller's numbers.
std::string entry_body::add_shifted(const iterator& node, const std::string& base, extent& shape) {
  include("iterators/shifted.hpp");
  use_slot({.slot = node.slot,
            .bytes = node.layout_numbers->bytes,
            .meaning = "the distance and the period of a shift",
            .held = layout_of(*node.layout_numbers),
            .item = node.layout_numbers});
  shape.measure_parameter = parameters_.size();
  const std::string shift = add_parameter("lanefold::detail::shift", sizeof(detail::shift), index_bytes);
  return add_variable(
      concatenate("lanefold::detail::shifted_iterator<", types_of({base}), ">(", base, ", ", shift, ")"));
}

std::string entry_body::add_shuffle(const iterator& node) {
  include("iterators/shuffle.hpp");
  const type& held = *node.layout_numbers;
  use_slot({.slot = node.slot,
            .bytes = held.bytes,
            .meaning = "the length and the seed of a shuffle",
            .parameter = parameters_.size(),
            .held = layout_of(held),
            .item = &held});
  const std::string numbers = add_parameter("lanefold::detail::shuffle_numbers", held.bytes, index_bytes);
  return add_variable(concatenate("lanefold::shuffle_iterator(", numbers, ".length, ", numbers, ".seed)"));
}

std::string entry_body::add_combine_output(const std::vector<std::string>& members) {
  include("iterators/combine_output.hpp");
  return add_aggregate("combine_output_iterator", members);
}

std::string entry_body::add_zip(const iterator& node, bool is_written,
                                const std::vector<std::string>& parts) {
  std::string zip = add_iterator("zip", parts);
  if (is_written && node.item->kind == type_kind::zip_record) return zip;
  include("iterators/record_view.hpp");
  return add_variable(concatenate("lanefold::detail::record_view<", types_.spell(*node.item), ", decltype(",
                                  zip, ")>(", zip, ")"));
}

std::string entry_body::add_iterator(std::string_view kind, const std::vector<std::string>& arguments) {
  include(concatenate("iterators/", kind, ".hpp"));
  return add_variable(
      concatenate("lanefold::", kind, "_iterator<", types_of(arguments), ">(", join(arguments), ")"));
}

std::string entry_body::add_value(slot_index slot, const type& held, std::string_view meaning) {
  limits::parameter_bytes.check(held.bytes);
  use_slot({.slot = slot,
            .bytes = held.bytes,
            .meaning = concatenate(meaning, " of type ", held.name),
            .parameter = parameters_.size(),
            .held = layout_of(held),
            .item = &held});
  const std::string name = types_.spell(held);
  if (!held.has_bools()) return add_parameter(name, held.bytes, held.alignment);
  const std::string bytes =
      add_parameter(concatenate("lanefold::detail::bytes_of<", name, ">"), held.bytes, held.alignment);
  return add_variable(concatenate("lanefold::detail::read_bytes_as<", name, ">(&", bytes, ")"));
}

std::string entry_body::add_parameter(std::string type, std::size_t bytes, std::size_t alignment) {
  parameter_bytes_ = round_up(parameter_bytes_, alignment) + bytes;
  limits::parameter_bytes.check(parameter_bytes_);
  limits::parameter_count.check(parameters_.size() + 1);
  std::string name = concatenate("parameter_", parameters_.size());
  parameters_.push_back({.name = name, .type = std::move(type), .bytes = bytes, .alignment = alignment});
  return name;
}

void entry_body::use_slot(slot_use use) {
  for (const slot_use& other : contract_.slots) {
    const bool agree = other.is_buffer == use.is_buffer && other.bytes == use.bytes;
    if (other.slot == use.slot && !agree) {
      refuse("slot ", use.slot, " cannot be both ", other.meaning, " and ", use.meaning);
    }
  }
  contract_.slots.push_back(std::move(use));
}

}  // namespace lanefold::runtime
