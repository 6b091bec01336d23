// Every iterator.
#pragma once

#include <lanefold/iterators/cache_modified.hpp>
#include <lanefold/iterators/constant.hpp>
#include <lanefold/iterators/counting.hpp>
#include <lanefold/iterators/discard.hpp>
#include <lanefold/iterators/distinct.hpp>
#include <lanefold/iterators/generate.hpp>
#include <lanefold/iterators/layout.hpp>
#include <lanefold/iterators/permutation.hpp>
#include <lanefold/iterators/reverse.hpp>
#include <lanefold/iterators/shuffle.hpp>
#include <lanefold/iterators/strided.hpp>
#include <lanefold/iterators/tabulate_output.hpp>
#include <lanefold/iterators/transform.hpp>
#include <lanefold/iterators/transform_output.hpp>
#include <lanefold/iterators/zip.hpp>
