// The accumulator rule, for types that are described at run time.
#pragma once

#include "describe/algorithm.hpp"

namespace lanefold::runtime {

const type& accumulator_of(type_table& types, const algorithm_description& fold);

}  // namespace lanefold::runtime
