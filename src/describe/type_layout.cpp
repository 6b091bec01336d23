#include "describe/type_layout.hpp"

#include <algorithm>

namespace lanefold::runtime {
namespace {

void append_entries(const type& held, std::size_t offset, std::vector<layout_entry>& entries) {
  if (held.kind == type_kind::array) {
    for (std::size_t i = 0; i < held.length; ++i) {
      append_entries(*held.element, offset + i * held.element->bytes, entries);
    }
  } else if (held.is_record()) {
    for (const field& member : held.fields) append_entries(*member.held, offset + member.offset, entries);
  } else if (held.kind == type_kind::pointer) {
    entries.push_back(
        {.offset = offset, .scalar = held.element->scalar, .pointee_bytes = held.element->bytes});
  } else {
    entries.push_back({.offset = offset, .scalar = held.scalar});
  }
}

// A language without pointers holds an address in an integer.
bool entries_agree(const layout_entry& a, const layout_entry& b) {
  if (a.is_pointer() == b.is_pointer()) return a == b;
  const scalar_kind number = a.is_pointer() ? b.scalar : a.scalar;
  return a.offset == b.offset && (number == scalar_kind::u64 || number == scalar_kind::i64);
}

}  // namespace

type_layout layout_of(const type& whole) {
  type_layout layout{.bytes = whole.bytes,
                     .is_compound = whole.is_record() || whole.kind == type_kind::array};
  append_entries(whole, 0, layout.entries);
  for (const layout_entry& entry : layout.entries) {
    if (entry.is_pointer()) layout.pointers.push_back(entry);
  }
  return layout;
}

bool agree(const type_layout& a, const type_layout& b) {
  return a.bytes == b.bytes && std::ranges::equal(a.entries, b.entries, entries_agree);
}

}  // namespace lanefold::runtime
