#include "describe/iterator.hpp"

#include <algorithm>

#include "describe/fit.hpp"
#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

constexpr std::uint32_t load_hint_count = 4;

iterator make_node(iterator_kind kind, const type& item, std::vector<const iterator*> parts) {
  iterator node;
  node.kind = kind;
  node.item = &item;
  node.parts = std::move(parts);
  for (const iterator* part : node.parts) {
    node.is_bounded = node.is_bounded || part->is_bounded;
    node.depth = std::max(node.depth, part->depth + 1);
    node.node_count += part->node_count;
  }
  limits::item_bytes.check(item.bytes);
  limits::iterator_depth.check(node.depth);
  limits::iterator_nodes.check(node.node_count);
  return node;
}

iterator with_slot(iterator node, slot_index slot) {
  limits::slot.check(slot);
  node.slot = slot;
  return node;
}

iterator with_op(iterator node, const op& function) {
  check_arity(function, 1);
  node.function = &function;
  return node;
}

const type* unary_result(type_table& types, const op& function, const type* argument) {
  if (function.built_in == nullptr) return &declared_result(function);
  return function.built_in->gives_bool ? &types.scalar(scalar_kind::boolean) : argument;
}

}  // namespace

iterator buffer_iterator(const type& item, slot_index memory) {
  iterator node = with_slot(make_node(iterator_kind::buffer, item, {}), memory);
  node.is_bounded = true;
  return node;
}

iterator constant_iterator(const type& item, slot_index value) {
  return with_slot(make_node(iterator_kind::constant, item, {}), value);
}

iterator counting_iterator(const type& item, slot_index start) {
  if (!item.is_real_number()) {
    refuse("a counting iterator counts in an integer or floating-point type, not in ", item.name);
  }
  return with_slot(make_node(iterator_kind::counting, item, {}), start);
}

iterator generate_iterator(type_table& types, const op& function) {
  const type& item = *unary_result(types, function, &types.scalar(scalar_kind::i64));
  return with_op(make_node(iterator_kind::generate, item, {}), function);
}

iterator shuffle_iterator(type_table& types, slot_index numbers) {
  const type& index = types.scalar(scalar_kind::i64);
  iterator node = with_slot(make_node(iterator_kind::shuffle, index, {}), numbers);
  node.layout_numbers = &types.array_of(index, 2);
  node.is_bounded = true;
  return node;
}

iterator discard_iterator(const type& item) { return make_node(iterator_kind::discard, item, {}); }

iterator take_iterator(const iterator& base, slot_index length) {
  iterator node = with_slot(make_node(iterator_kind::take, *base.item, {&base}), length);
  node.is_bounded = true;
  return node;
}

iterator reverse_iterator(const iterator& base) {
  if (!base.is_bounded) refuse("an unbounded iterator has no end to reverse from: bound it with take");
  return make_node(iterator_kind::reverse, *base.item, {&base});
}

iterator strided_iterator(const iterator& base, slot_index stride) {
  return with_slot(make_node(iterator_kind::strided, *base.item, {&base}), stride);
}

iterator transform_iterator(type_table& types, const iterator& base, const op& function) {
  check_readable(base, "a transform iterator's base");
  const type& item = *unary_result(types, function, base.item);
  iterator node = with_op(make_node(iterator_kind::transform, item, {&base}), function);
  check_argument(function, *base.item);
  return node;
}

iterator transform_output_iterator(const iterator& base, const op& function) {
  check_writable(base, "a transform-output iterator's base");
  if (function.built_in == nullptr) declared_result(function);
  return with_op(make_node(iterator_kind::transform_output, *base.item, {&base}), function);
}

iterator combine_output_iterator(const iterator& base, const iterator& operands, const op& function) {
  check_writable(base, "a combine-output iterator's base");
  check_readable(operands, "a combine-output iterator's operands");
  if (function.built_in != nullptr) refuse("a combine-output iterator takes no built-in op");
  declared_result(function);
  iterator node = make_node(iterator_kind::transform_output, *base.item, {&base, &operands});
  node.function = &function;
  return node;
}

iterator shifted_iterator(type_table& types, const iterator& base, slot_index shift) {
  check_readable(base, "a shifted iterator's base");
  if (!base.item->number().exists()) refuse("only numbers can be shifted, not the type ", base.item->name);
  iterator node = with_slot(make_node(iterator_kind::shifted, *base.item, {&base}), shift);
  node.layout_numbers = &types.array_of(types.scalar(scalar_kind::i64), 2);
  return node;
}

iterator permutation_iterator(const iterator& values, const iterator& indices) {
  check_readable(indices, "a permutation's indices");
  check_domain(*indices.item, item_domain::integers, "a permutation's indices");
  iterator node = make_node(iterator_kind::permutation, *values.item, {&values, &indices});
  node.is_bounded = indices.is_bounded;
  return node;
}

iterator distinct_iterator(const iterator& indices) {
  check_readable(indices, "distinct indices");
  return make_node(iterator_kind::distinct, *indices.item, {&indices});
}

iterator zip_iterator(type_table& types, const type* record, std::span<const iterator* const> parts) {
  if (parts.empty()) refuse("a zip needs at least one part");
  limits::zip_parts.check(parts.size());
  if (record == nullptr) {
    std::vector<const type*> items;
    for (const iterator* part : parts) items.push_back(part->item);
    record = &types.zip_record(items);
  }
  if (!record->is_record()) refuse("a zip's record must be a struct, not the type ", record->name);
  if (record->fields.size() != parts.size()) {
    refuse("a zip of ", parts.size(), " parts needs a record with as many fields, but ", record->name,
           " has ", record->fields.size());
  }
  if (!record->splits_into_fields())
    refuse("a zip's record cannot hold an array, as ", record->name, " does");
  return make_node(iterator_kind::zip, *record, {parts.begin(), parts.end()});
}

iterator cache_modified_iterator(const iterator& buffer, std::uint32_t hint) {
  if (hint >= load_hint_count) fail(error_code::unsupported, "unknown load hint ", hint);
  if (buffer.kind != iterator_kind::buffer) refuse("a load hint applies only to a buffer iterator");
  iterator node = make_node(iterator_kind::cache_modified, *buffer.item, {&buffer});
  node.load_hint = hint;
  return node;
}

iterator layout_iterator(type_table& types, const iterator& buffer, std::uint32_t rank, bool is_transposed,
                         slot_index numbers) {
  if (buffer.kind != iterator_kind::buffer) refuse("a layout applies only to a buffer iterator");
  if (rank == 0) refuse("a layout needs at least one dimension");
  limits::layout_rank.check(rank);
  iterator node = with_slot(make_node(iterator_kind::layout, *buffer.item, {&buffer}), numbers);
  node.rank = rank;
  node.is_transposed = is_transposed;
  node.layout_numbers = &types.array_of(types.scalar(scalar_kind::i64), 1 + 2 * std::size_t{rank});
  return node;
}

}  // namespace lanefold::runtime
