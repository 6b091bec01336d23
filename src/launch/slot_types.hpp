// A call's args are bytes. A caller that knows their types can have them checked against the plan's.
#pragma once

#include "describe/type.hpp"
#include "generate/call_contract.hpp"

namespace lanefold::runtime {

struct typed_argument {
  const type* item;
  bool is_buffer;
  bool is_writable;
};

// Where the plan uses the slot as several types, any of them will do.
void check_slot_type(const call_contract& expected, slot_index slot, const typed_argument& given);

}  // namespace lanefold::runtime
