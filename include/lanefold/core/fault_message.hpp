// Puts a fault into words, as the error of its call.
#pragma once

#include <cstdio>
#include <cstring>

#include <lanefold/core/error.hpp>
#include <lanefold/core/fault_kinds.hpp>

namespace lanefold::detail {

[[noreturn]] inline void refuse_misfit(message_part number, int64 bits) {
  refuse({"the number ", number, " does not fit the ", bits, "-bit type that it is converted to"});
}

[[noreturn]] inline void refuse_real(const fault& found) {
  double number = 0;
  std::memcpy(&number, &found.value, sizeof number);
  char text[32] = {};
  static_cast<void>(std::snprintf(text, sizeof text, "%.15g", number));
  refuse_misfit(number != number ? "NaN" : text, found.limit);
}

// `operand` names what holds a bad index, where that is known.
[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_fault(const fault& found,
                                                                const char* operand = "a permutation") {
  const auto& [kind, position, value, limit] = found;
  switch (kind) {
    case fault_kind::index_out_of_range:
      if (limit == unknown_value_count) {
        refuse({"item ", position, " of ", operand, " has the negative index ", value});
      }
      refuse({"item ", position, " of ", operand, " has the index ", value, ", but there are ", limit,
              " values"});
    case fault_kind::repeated_index:
      refuse({"items ", limit, " and ", position, " of an output both have the index ", value,
              ", so one would be lost"});
    case fault_kind::subscript_out_of_range:
      refuse({"an op's index ", value, " is out of range for ", limit, " items"});
    case fault_kind::offset_out_of_range:
      refuse({"segment ", position, " has the offset ", value, ", but there are ", limit, " items"});
    case fault_kind::offset_decreases:
      refuse({"segment ", position, " ends at ", value, ", before it begins at ", limit});
    case fault_kind::segments_overlap:
      refuse({"segment ", position, " overlaps another at item ", value,
              ", so there would be two results there"});
    case fault_kind::empty_segment:
      refuse({"segment ", position, " is empty and the operator has no identity: give an init"});
    case fault_kind::short_segment:
      refuse({"k is ", limit, ", but segment ", position, " has only ", value, " items"});
    case fault_kind::no_items:
      refuse({"there are no items and the operator has no identity, so there is no result without an init"});
    case fault_kind::parts_overlap:
      refuse({"two parts of the partition overlap: one output runs into another"});
    case fault_kind::output_overruns:
      refuse({"an output has room for ", limit, " results, so its ", value, " overlap other memory"});
    case fault_kind::edge_decreases:
      refuse({"the edges are out of order: bin ", position, " ends before it begins, or at NaN"});
    case fault_kind::integer_does_not_fit:
      refuse_misfit(value, limit);
    case fault_kind::real_does_not_fit:
      refuse_real(found);
    case fault_kind::python_integer_overflows:
      refuse({"a Python integer in an op needs more than 64 bits: use a NumPy integer, which wraps"});
    case fault_kind::division_by_zero:
      refuse({"an op divides a Python integer by zero"});
    case fault_kind::negative_shift:
      refuse({"an op shifts a Python integer by a negative count"});
    case fault_kind::negative_power:
      refuse({"an op raises an integer to a negative power"});
    case fault_kind::failed_in_numba:
      refuse({"an op's index is out of range, or a float in it does not fit an integer"});
    case fault_kind::negative_count:
      refuse({"item ", position, " has the negative count ", value});
    case fault_kind::wrong_size:
      refuse({"the counts add up to ", value, ", but the size is ", limit});
    case fault_kind::block_shape:
      refuse({"a collective needs a one-dimensional block of whole warps, as large as its memory states"});
    case fault_kind::no_team:
      refuse({"an op can call a warp or block collective only in team_transform or team_for_each"});
    case fault_kind::op_raises:
      refuse({"an op raises an exception, or fails an assertion, in line ", position});
    case fault_kind::none:
      break;
  }
  throw_error(error_code::internal, {"a fault of no known kind"});
}

}  // namespace lanefold::detail
