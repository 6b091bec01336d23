// A program may wrap Thrust in a namespace of its own, as PyTorch does.
#pragma once

#include <thrust/functional.h>

namespace lanefold::detail {

namespace thrust = THRUST_NS_QUALIFIER;  // NOLINT(misc-unused-alias-decls): the other headers here use it

}  // namespace lanefold::detail
