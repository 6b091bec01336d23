// Wraps an op's source in a namespace of its own, with a function object that calls its entry.
#pragma once

#include <cstddef>
#include <string>

#include "describe/op.hpp"
#include "generate/source_writer.hpp"
#include "generate/type_definitions.hpp"
#include "generate/used_code.hpp"

namespace lanefold::runtime {

// Ops are numbered from one, in messages too.
std::string functor_name(std::size_t number);

// Iterators copy their functors freely, so a large state is held by address.
inline constexpr std::size_t largest_copied_state = 64;
bool holds_state_by_address(const op& function);

// Writes the overload that `used` has chosen. Its callees must have been written.
void write_op(source_writer& out, const op& function, const used_code& used, type_definitions& types);

}  // namespace lanefold::runtime
