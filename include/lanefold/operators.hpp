// The built-in operators: those of <functional>, minimum and maximum, and three for folds that are easy to
// get wrong. Integer arithmetic wraps and never traps.
#pragma once

#include <lanefold/operators/compose_affine.hpp>
#include <lanefold/operators/function_objects.hpp>
#include <lanefold/operators/log_add_exp.hpp>
#include <lanefold/operators/merge_moments.hpp>
