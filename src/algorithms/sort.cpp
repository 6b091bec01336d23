#include <algorithm>

#include <functional>

#include <lanefold/algorithms/fold/segmented/schedule.hpp>
#include <lanefold/algorithms/framework/index_limit.hpp>
#include <lanefold/algorithms/sort/merge_sort/schedule.hpp>
#include <lanefold/algorithms/sort/radix_sort/schedule.hpp>

#include "algorithms/algorithms.hpp"
#include "algorithms/segments.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

// Whether what is written to an output, which must be writable, can be read back unchanged.
bool gives_items_back(const iterator& output) {
  if (output.kind == iterator_kind::buffer) return true;
  if (output.kind == iterator_kind::discard || output.kind == iterator_kind::transform_output) return false;
  if (output.kind != iterator_kind::zip) return gives_items_back(output.base());
  const auto holds_field = [](const iterator* part, const field& member) {
    return part->item == member.held && gives_items_back(*part);
  };
  return std::ranges::equal(output.parts, output.item->fields, holds_field);
}

// The keys of a job or its values: the variable of a sort_operands, and what a schedule needs to know of it.
struct added_operands {
  std::string variable;
  int item_bytes = 0;
  int spare_copies = 0;
};

added_operands add_output(job_recipe& recipe, const std::string& input, const type& item,
                          const iterator& output, operand_role role) {
  check_writable(output, detail::role_name(role));
  recipe.rules.check_store(item, output, detail::role_name(role));
  const bool holds_items = output.item == &item && gives_items_back(output);
  const std::string out = recipe.body.add_operand(output, role);
  return {
      .variable = recipe.body.add_aggregate("sort_operands", {input, out}, holds_items ? "true" : "false"),
      .item_bytes = static_cast<int>(item.bytes),
      .spare_copies = holds_items ? 1 : 2};
}

// Whether what is written ends up in memory, with no op in between.
bool stores_as_given(const iterator& output) {
  if (output.kind == iterator_kind::transform_output || output.parts.empty())
    return output.kind == iterator_kind::buffer;
  return stores_as_given(output.base());
}

added_operands add_values(job_recipe& recipe, const sorted_items& items) {
  entry_body& body = recipe.body;
  if (items.out_values == nullptr) {
    if (items.values != nullptr || items.out_keys == nullptr) refuse("a sort's values need an output");
    return {.variable = body.add_variable("lanefold::detail::no_values{}")};
  }
  if (items.values != nullptr) {
    check_readable(*items.values, "the input");
    return add_output(recipe, body.add_operand(*items.values, operand_role::input), *items.values->item,
                      *items.out_values, operand_role::selection);
  }
  check_writable(*items.out_values, detail::role_name(operand_role::selection));
  const type& stored = *items.out_values->item;
  if (stores_as_given(*items.out_values)) {
    recipe.check_fixed_count = std::bind_front(detail::check_indices_fit, stored.number());
  }
  const bool stores_integers = stored.is_integer() && gives_items_back(*items.out_values);
  const type& index = stores_integers ? stored : recipe.pieces.types().scalar(scalar_kind::i64);
  const std::string indices =
      body.add_iterator("counting", {body.add_variable(body.types().spell(index) + "{0}")});
  return add_output(recipe, indices, index, *items.out_values, operand_role::selection);
}

// A recipe with the first two members of its job.
struct sort_recipe {
  job_recipe recipe;
  std::vector<std::string> members;
  detail::item_facts facts{};

  sort_recipe(builder& pieces, const char* name, const sorted_items& items, const iterator* offsets = nullptr)
      : recipe(pieces, name,
               conversions({items.keys.piece, items.values, items.out_keys, items.out_values, offsets})) {
    recipe.includes_cub = true;
    const bool by_key = items.values != nullptr;
    const operand_role role = by_key ? operand_role::keys : operand_role::input;
    check_readable(*items.keys, detail::role_name(role));
    const iterator nowhere = discard_iterator(*items.keys->item);
    const added_operands keys =
        add_output(recipe, recipe.body.add_operand(*items.keys, role), *items.keys->item,
                   items.out_keys != nullptr ? *items.out_keys : nowhere,
                   by_key ? operand_role::sorted_keys : operand_role::selection);
    const added_operands values = add_values(recipe, items);
    members = {keys.variable, values.variable};
    facts = detail::sort_facts(keys.item_bytes, keys.spare_copies, values.item_bytes, values.spare_copies);
  }
};

}  // namespace

job_recipe write_job(builder& pieces, const merge_sort_description& sort) {
  const auto& [items, given_less, is_segmented, segments] = sort;
  auto [recipe, members, facts] = sort_recipe(pieces, "merge_sort", items, segments.offsets);
  const op built_in = builtin_op("less");
  const op& less = given_less != nullptr ? *given_less : built_in;
  check_predicate(less, {items.keys->item, items.keys->item}, "the order");
  members.push_back(recipe.body.add_op(less));

  if (is_segmented) {
    if (segments.ends != nullptr || segments.are_columns) {
      fail(error_code::unsupported, "a sort's segments must be given by offsets or by a fixed length");
    }
    members.push_back(add_segments(recipe.body, segments));
    recipe.scheduler = detail::segmented_sort_scheduler(
        facts, segments.offsets != nullptr ? detail::check_segment_count : detail::check_segment_length);
  } else {
    members.push_back(recipe.body.add_variable("lanefold::detail::whole_input{}"));
    recipe.scheduler = detail::merge_scheduler(facts);
  }
  recipe.job = recipe.body.add_aggregate("merge_sort_job", members);
  recipe.least_resident_blocks =
      detail::merge_tile{facts.bytes, facts.value_bytes, is_segmented}.resident_blocks();
  return std::move(recipe);
}

job_recipe write_job(builder& pieces, const radix_sort_description& sort) {
  check_real_numbers(*sort.items.keys, "a radix sort's keys");
  auto [recipe, members, facts] = sort_recipe(pieces, "radix_sort", sort.items);
  entry_body& body = recipe.body;
  const std::string begin = sort.has_bit_range ? body.add_width(sort.begin_bit, "the first bit") : "0";
  const std::string end = sort.has_bit_range ? body.add_extent(sort.end_bit, "the end of the bits")
                                             : concatenate(8 * facts.bytes);
  recipe.job = body.add_variable(concatenate("lanefold::detail::radix_sort_job<", types_of(members), ">{",
                                             join(members), ", {int(", begin, "), int(", end, "), ",
                                             sort.is_descending ? "true" : "false", "}}"));
  recipe.scheduler = detail::radix_scheduler(facts, sort.has_bit_range);
  recipe.least_resident_blocks = detail::radix_tile{facts.bytes, facts.value_bytes}.resident_blocks();
  return std::move(recipe);
}

}  // namespace lanefold::runtime
