// Include this where Lanefold meets Thrust, before the first call that mixes the two.
//
// In our algorithms, Thrust's pointers and vector iterators then move in 16-byte packets, also under its
// zip, transform and reverse iterators and beside its counting, constant and discard iterators. Its other
// iterators work an item at a time, as any random-access iterator does.
//
// In Thrust's algorithms, our iterators then belong to the system of the iterators that they wrap.
// Discard and transform-output iterators have no value type, so thrust::zip_iterator cannot hold them; nor
// can thrust::transform write to them on a CPU system, where it zips its arguments.
#pragma once

#include <lanefold/interop/thrust/lowering.hpp>
#include <lanefold/interop/thrust/operators.hpp>
#include <lanefold/interop/thrust/systems.hpp>
