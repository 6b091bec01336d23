#include "generate/call_contract.hpp"

#include <functional>
#include <string_view>

#include <lanefold/simt/memory.hpp>

#include "refuse.hpp"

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

std::int64_t items_used(item_use uses, std::int64_t length, const detail::call_sizes& sizes) {
  switch (uses) {
    case item_use::count:
      return sizes.count;
    case item_use::one:
      return 1;
    case item_use::two:
      return 2;
    case item_use::any:
      return std::min<std::int64_t>(length, 1);
    case item_use::up_to_count:
      return std::min(length, sizes.count);
    case item_use::extent:
      return sizes.extent;
    case item_use::width:
      return sizes.width;
    case item_use::borders:
      return detail::borders_of_extent(sizes);
    case item_use::segments_of_length:
      return detail::segments_of_length(sizes);
    case item_use::columns_of_segments:
      return detail::columns_of_segments(sizes);
    case item_use::columns_of_lengths:
      return detail::columns_of_lengths(sizes);
  }
  fail(error_code::internal, "an operand has no known use");
}

}  // namespace lanefold::runtime
