#include "generate/call_contract.hpp"

#include <functional>
#include <string_view>

#include <lanefold/simt/memory.hpp>

namespace lanefold::runtime {
namespace {

std::uint64_t hash_of_code(const op& function) {
  const std::hash<std::string_view> hash_of;
  if (function.built_in != nullptr) return hash_of(function.built_in->name);
  return detail::mixed(hash_of(function.entry), hash_of(function.source));
}

}  // namespace

extent extent_of(const iterator& node) {
  extent shape{.kind = node.kind,
               .slot = node.slot,
               .item_bytes = static_cast<int>(node.item->bytes),
               .scalar = node.item->scalar,
               .rank = static_cast<int>(node.rank),
               .is_transposed = node.is_transposed,
               .loads_read_only = node.load_hint == static_cast<std::uint32_t>(load_hint::read_only),
               .parts = {}};
  if (node.function == nullptr) return shape;
  shape.hash_of_op = hash_of_code(*node.function);
  if (node.function->state != nullptr) shape.state_slot = node.function->state_slot;
  return shape;
}

}  // namespace lanefold::runtime
