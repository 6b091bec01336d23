// On CPU threads, rows are segments like any others that follow one another.
#pragma once

#include <lanefold/algorithms/fold/rows/job.hpp>
#include <lanefold/algorithms/fold/segmented/host.hpp>
