// What each iterator of a call is for: its name in messages, and what may share its memory.
#pragma once

namespace lanefold::detail {

// The values are those of the C ABI.
enum class operand_use {
  read_in_order = 1,  // An output may replace it.
  read_twice,         // Also as the next item's neighbour, so only the same value may replace it.
  read_first,         // Before anything is written, so it may lie anywhere.
  looked_up,          // At any time, so nothing may overwrite it.
  written_in_order,   // Never over an item that is still to be read.
  written_apart,
};

enum class operand_role {
  input,
  output,
  init,
  total,
  count,
  keys,
  unique_items,
  unique_keys,
  flags,
  offsets,
  edges,
  sorted,
  looked_up_input,
  counts,
  segment_init,
  op_state,
  results,
  result_keys,
  result_indices,
  result_count,
  selection,
  sorted_keys,
  overwritten_input,
  overwritten_keys,
  second_selection,
  rest,
};

struct role_facts {
  const char* name;
  operand_use use;
};

inline role_facts facts_of(operand_role role) {
  static constexpr role_facts facts[] = {
      {"the input", operand_use::read_in_order},
      {"the output", operand_use::written_in_order},
      {"the init", operand_use::read_first},
      {"the total", operand_use::written_apart},
      {"the future count", operand_use::looked_up},
      {"the input of keys", operand_use::read_in_order},
      {"the input", operand_use::read_twice},
      {"the input of keys", operand_use::read_twice},
      {"the input of flags", operand_use::read_in_order},
      {"the input of offsets", operand_use::looked_up},
      {"the input of edges", operand_use::looked_up},
      {"the sorted input", operand_use::looked_up},
      {"the input", operand_use::looked_up},
      {"the input of counts", operand_use::looked_up},
      {"the init", operand_use::looked_up},
      {"what an op's state points to", operand_use::looked_up},
      {"the output", operand_use::written_apart},
      {"the output of keys", operand_use::written_apart},
      {"the output of indices", operand_use::written_apart},
      {"the output of counts", operand_use::written_apart},
      {"the output", operand_use::written_in_order},
      {"the output of keys", operand_use::written_in_order},
      {"the input that may be overwritten", operand_use::written_apart},
      {"the input of keys that may be overwritten", operand_use::written_apart},
      {"the second output", operand_use::written_in_order},
      {"the output of the rest", operand_use::written_in_order},
  };
  static_assert(sizeof facts / sizeof facts[0] == static_cast<int>(operand_role::rest) + 1);
  return facts[static_cast<int>(role)];
}

inline const char* role_name(operand_role role) { return facts_of(role).name; }

// The roles of a select's or partition's outputs.
inline operand_role role_of_part(int part, int parts) {
  if (part == 0) return operand_role::selection;
  return part + 1 == parts ? operand_role::rest : operand_role::second_selection;
}

inline bool is_part(operand_role role) {
  return role == operand_role::selection || role == operand_role::second_selection ||
         role == operand_role::rest;
}

inline bool is_written(operand_role role) { return facts_of(role).use >= operand_use::written_in_order; }

}  // namespace lanefold::detail
