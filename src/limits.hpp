// The stated limits of a description. Each is far above real use and turns a runaway compile into a
// quick refusal. docs/runtime-compilation.md lists them for users.
#pragma once

#include <cstddef>
#include <string>

#include <lanefold/core/error.hpp>

namespace lanefold::runtime {

struct limit {
  const char* subject;
  std::size_t most;

  void check(std::size_t actual) const {
    if (actual <= most) return;
    throw error(error_code::unsupported, std::string(subject) + " is " + std::to_string(actual) +
                                             ", above the limit of " + std::to_string(most));
  }
};

namespace limits {

inline constexpr limit source_bytes{"the size in bytes of the source text", 1 << 20};
inline constexpr limit option_count{"the number of compiler options", 256};
inline constexpr limit option_bytes{"the size in bytes of a compiler option", 4096};
inline constexpr limit name_length{"the length of a name", 255};

inline constexpr limit item_bytes{"the size in bytes of an item", 512};
inline constexpr limit type_bytes{"the size in bytes of a type", 1 << 20};
inline constexpr limit alignment{"the alignment of a type", 256};
inline constexpr limit type_depth{"the nesting depth of a type", 32};
inline constexpr limit field_count{"the number of fields in a struct", 512};

inline constexpr limit iterator_depth{"the depth of an iterator tree", 32};
inline constexpr limit iterator_nodes{"the number of nodes in an iterator tree", 256};
inline constexpr limit layout_rank{"the rank of a layout", 64};
inline constexpr limit zip_parts{"the number of parts in a zip", 16};
inline constexpr limit transform_inputs{"the number of inputs to a transform", 16};

inline constexpr limit op_count{"the number of ops, callees or overloads", 1024};
inline constexpr limit op_depth{"the depth of calls from op to op", 32};
inline constexpr limit linked_bytes{"the size in bytes of linked code", 1 << 30};
inline constexpr limit linked_count{"the number of pieces of linked code", 256};
inline constexpr limit linked_depth{"the depth of linked code that needs other code", 32};
inline constexpr limit file_name_length{"the length of a file's name", 4096};

inline constexpr limit slot{"a slot's index", 65535};
inline constexpr limit parameter_count{"the number of kernel parameters", 256};
inline constexpr limit parameter_bytes{"the size in bytes of the kernel parameters", 16 << 10};

}  // namespace limits
}  // namespace lanefold::runtime
