// All algorithms, operators and iterators, with the host back end and, under nvcc, the CUDA one.
#pragma once

#include <lanefold/iterators.hpp>
#include <lanefold/operators.hpp>
#include <lanefold/reduce.hpp>
#include <lanefold/scan.hpp>
#include <lanefold/transform.hpp>
