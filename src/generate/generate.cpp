#include "generate/generate.hpp"

#include <algorithm>

namespace lanefold::runtime {
namespace {

bool uses_slot(const op* function, slot_index slot) {
  return function != nullptr && function->state != nullptr && function->state_slot == slot;
}

bool uses_slot(const iterator* node, slot_index slot) {
  using enum iterator_kind;
  const bool has_slot = node->kind == buffer || node->kind == constant || node->kind == counting ||
                        node->kind == take || node->kind == strided || node->kind == layout ||
                        node->kind == shuffle;
  return (has_slot && node->slot == slot) || uses_slot(node->function, slot) ||
         std::ranges::any_of(node->parts, [&](const iterator* part) { return uses_slot(part, slot); });
}

// The first of the members that use the slot.
std::string_view member_with_slot(const algorithm_description& algorithm, slot_index slot) {
  for (const auto& [given, value] : algorithm.values()) {
    const auto in_tree = [&](const iterator* tree) { return uses_slot(tree, slot); };
    const bool is_user = std::ranges::any_of(algorithm.iterators(given->name), in_tree) ||
                         (given->kind == member_kind::op && uses_slot(std::get<const op*>(value), slot)) ||
                         (given->kind == member_kind::slot && std::get<slot_index>(value) == slot);
    if (is_user) return given->name;
  }
  return {};
}

generated_code generate_algorithm(builder& pieces, const algorithm_description& algorithm) {
  job_source job(pieces, algorithm);
  algorithm.declared().write_job(job);
  generated_code generated = generate_code(job);
  for (slot_use& use : generated.contract.slots) use.member = member_with_slot(algorithm, use.slot);
  return generated;
}

}  // namespace

generated_code generate(const description& described, const architecture& arch) {
  // It is a copy, because generating adds types to the builder.
  description own = copy_description(*described.pieces, described.work);
  own.pieces->aim_at(arch);

  const auto* algorithm = std::get_if<algorithm_description>(&own.work);
  generated_code generated = algorithm != nullptr
                                 ? generate_algorithm(*own.pieces, *algorithm)
                                 : generate_kernel(*own.pieces, std::get<kernel_description>(own.work));
  for (slot_use& use : generated.contract.slots) {
    if (use.item == nullptr) use.item = &own.pieces->types().scalar(scalar_kind::i64);
  }
  generated.pieces = std::move(own.pieces);
  return generated;
}

}  // namespace lanefold::runtime
