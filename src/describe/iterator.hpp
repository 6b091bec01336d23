// A tree whose leaves are memory or generators. It holds structure; each call brings the rest in slots.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "describe/op.hpp"
#include "describe/type.hpp"

namespace lanefold::runtime {

enum class iterator_kind : std::uint8_t {
  buffer,
  constant,
  counting,
  generate,
  discard,
  take,
  reverse,
  strided,
  transform,
  transform_output,
  permutation,
  zip,
  cache_modified,
  layout,
  shifted,
  shuffle,
  distinct,
};

struct iterator {
  iterator_kind kind = iterator_kind::buffer;
  const type* item = nullptr;  // A transform-output takes whatever its op does, and gives its base's here.
  std::vector<const iterator*> parts;
  const op* function = nullptr;
  slot_index slot = 0;
  std::uint32_t load_hint = 0;
  std::uint32_t rank = 0;                // Of a layout.
  bool is_transposed = false;            // A layout's hint that an outer dimension has the shortest stride.
  const type* layout_numbers = nullptr;  // What the slot of a layout, a shift or a shuffle holds.
  bool is_bounded = false;
  std::size_t depth = 1;
  std::size_t node_count = 1;  // A subtree that is used twice counts twice.

  [[nodiscard]] const iterator& base() const { return *parts.front(); }

  // Whether it is a transform-output whose op also takes the items of its second part.
  [[nodiscard]] bool combines() const { return kind == iterator_kind::transform_output && parts.size() == 2; }

  // A permutation's indices and a combination's operands are read even beneath an output.
  [[nodiscard]] bool only_reads(std::size_t part) const {
    return part == 1 && (kind == iterator_kind::permutation || combines());
  }
};

// Each of these checks its arguments and the limits. The result points to them.
iterator buffer_iterator(const type& item, slot_index memory);
iterator constant_iterator(const type& item, slot_index value);
iterator counting_iterator(const type& item, slot_index start);
iterator generate_iterator(type_table& types, const op& function);
iterator shuffle_iterator(type_table& types, slot_index numbers);
iterator discard_iterator(const type& item);
iterator take_iterator(const iterator& base, slot_index length);
iterator reverse_iterator(const iterator& base);
iterator strided_iterator(const iterator& base, slot_index stride);
iterator transform_iterator(type_table& types, const iterator& base, const op& function);
iterator transform_output_iterator(const iterator& base, const op& function);
iterator combine_output_iterator(const iterator& base, const iterator& operands, const op& function);
iterator shifted_iterator(type_table& types, const iterator& base, slot_index shift);
iterator permutation_iterator(const iterator& values, const iterator& indices);
iterator distinct_iterator(const iterator& indices);
iterator zip_iterator(type_table& types, const type* record, std::span<const iterator* const> parts);
iterator cache_modified_iterator(const iterator& buffer, std::uint32_t hint);
iterator layout_iterator(type_table& types, const iterator& buffer, std::uint32_t rank, bool is_transposed,
                         slot_index numbers);

}  // namespace lanefold::runtime
