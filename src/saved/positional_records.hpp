// The migration from formats 1 and 2, which had a record for each family of algorithms, with its members by
// position. Those formats are closed, so nothing here changes when an algorithm does.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "describe/algorithm.hpp"
#include "describe/builder.hpp"

namespace lanefold::runtime {

// Reads a record's fields in order.
struct field_reader {
  std::function<std::optional<member_value>(member_kind)>
      value;  // None for a null piece or a flag that is off.
  std::function<std::size_t()> list_length;
};

algorithm_description migrate_record(std::string_view record, const field_reader& in, builder& pieces);

}  // namespace lanefold::runtime
