// What the bytes of a type mean, whatever its names and whichever builder made it.
#pragma once

#include <cstddef>
#include <vector>

#include "describe/type.hpp"

namespace lanefold::runtime {

// A number inside a type, or a pointer, which is described by what it points to.
struct layout_entry {
  std::size_t offset = 0;
  scalar_kind scalar = scalar_kind::none;
  std::size_t pointee_bytes = 0;

  [[nodiscard]] bool is_pointer() const { return pointee_bytes != 0; }
  bool operator==(const layout_entry&) const = default;
};

struct type_layout {
  std::size_t bytes = 0;
  bool is_compound = false;              // A struct or an array.
  std::vector<layout_entry> entries{};   // In the order of their offsets.
  std::vector<layout_entry> pointers{};  // Those of the entries.
};

type_layout layout_of(const type& whole);

// Whether both hold the same numbers at the same offsets.
bool agree(const type_layout& a, const type_layout& b);

}  // namespace lanefold::runtime
