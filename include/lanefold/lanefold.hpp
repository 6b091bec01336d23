// All algorithms but the sorts and groups, all operators and iterators, with the host back end and, under
// nvcc, the CUDA one.
#pragma once

#include <lanefold/by_key.hpp>
#include <lanefold/copy.hpp>
#include <lanefold/extremum.hpp>
#include <lanefold/find.hpp>
#include <lanefold/for_each.hpp>
#include <lanefold/histogram.hpp>
#include <lanefold/iterators.hpp>
#include <lanefold/merge.hpp>
#include <lanefold/moments.hpp>
#include <lanefold/operators.hpp>
#include <lanefold/recurrence.hpp>
#include <lanefold/reduce.hpp>
#include <lanefold/repeat.hpp>
#include <lanefold/rows.hpp>
#include <lanefold/scan.hpp>
#include <lanefold/search.hpp>
#include <lanefold/segmented.hpp>
#include <lanefold/select.hpp>
#include <lanefold/teams.hpp>
#include <lanefold/top_k.hpp>
#include <lanefold/transform.hpp>
#include <lanefold/unique.hpp>
