// The built-in operators: those of <functional>, and minimum and maximum. Integer arithmetic wraps and
// never traps.
#pragma once

#include <lanefold/operators/function_objects.hpp>
