#include "launch/slot_types.hpp"

#include "describe/type_layout.hpp"
#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

bool takes(const slot_use& use, const typed_argument& given) {
  if (use.is_buffer != given.is_buffer) return false;
  if (!use.held) return given.item->scalar == scalar_kind::i64;
  // Some frameworks have no structs, and hold them as bytes.
  if (use.held->is_compound && given.item->scalar == scalar_kind::u8) return true;
  return agree(*use.held, layout_of(*given.item));
}

}  // namespace

void check_slot_type(const call_contract& expected, slot_index slot, const typed_argument& given) {
  const slot_use* wanted = nullptr;
  bool is_taken = false;
  for (const slot_use& use : expected.slots) {
    if (use.slot != slot) continue;
    if (use.is_written && given.is_buffer && !given.is_writable) {
      refuse("slot ", slot, ", ", use.meaning, ", is written, but was given read-only memory");
    }
    wanted = &use;
    is_taken = is_taken || takes(use, given);
  }
  if (wanted == nullptr || is_taken) return;
  refuse("slot ", slot, ", ", wanted->meaning,
         ", was given the wrong type: ", given.is_buffer ? "a buffer of " : "a value of type ",
         given.item->name, given.item->is_record() ? ", with another layout" : "");
}

}  // namespace lanefold::runtime
