// A kernel of the user's own.
#pragma once

#include <cstdint>
#include <vector>

#include "describe/iterator.hpp"
#include "describe/op.hpp"

namespace lanefold::runtime {

// The values are those of the C ABI.
enum class parameter_kind : std::uint8_t { input = 1, output, value, op };

struct kernel_parameter {
  parameter_kind kind = parameter_kind::input;
  const iterator* items = nullptr;  // Of an input or an output.
  bool has_any_length = false;
  const type* value = nullptr;
  slot_index slot = 0;  // Of a value.
  const op* function = nullptr;
};

struct kernel_description {
  const op& body;  // An op with neither result nor state.
  std::vector<kernel_parameter> parameters;
  bool is_cooperative = false;
};

}  // namespace lanefold::runtime
