// The run-time compiler for C++ programs: the C ABI with RAII and exceptions. It needs no CUDA header.
//
//   jit::buffer<const int> in;                                            // describe
//   jit::buffer<int> out;
//   const jit::plan scan = jit::build_inclusive_scan(target, in, out);    // compile, once
//   scan.compute(n, {in.bind(x, n), out.bind(y, n)});                     // run, many times
//
// Every failure is a lanefold::error.
#pragma once

#include <lanefold/jit/algorithms.hpp>
#include <lanefold/jit/binding.hpp>
#include <lanefold/jit/by_key.hpp>
#include <lanefold/jit/cache.hpp>
#include <lanefold/jit/callbacks.hpp>
#include <lanefold/jit/extremum.hpp>
#include <lanefold/jit/find.hpp>
#include <lanefold/jit/groups.hpp>
#include <lanefold/jit/histogram.hpp>
#include <lanefold/jit/iterators.hpp>
#include <lanefold/jit/kernel.hpp>
#include <lanefold/jit/library.hpp>
#include <lanefold/jit/linked_code.hpp>
#include <lanefold/jit/merge.hpp>
#include <lanefold/jit/ops.hpp>
#include <lanefold/jit/plan.hpp>
#include <lanefold/jit/search.hpp>
#include <lanefold/jit/segmented.hpp>
#include <lanefold/jit/select.hpp>
#include <lanefold/jit/sort.hpp>
#include <lanefold/jit/teams.hpp>
#include <lanefold/jit/tools.hpp>
#include <lanefold/jit/types.hpp>
