// The kernels over adjacent segments. For load balance, tiles hold equal numbers of items, whatever the
// segments' lengths. A warp stages its items, flags where segments end, and folds them as a scan would.
// Only a reduce by key works otherwise, since it packs its results.
#pragma once

#include <lanefold/algorithms/fold/segmented/by_borders.hpp>
#include <lanefold/algorithms/fold/segmented/by_keys.hpp>
#include <lanefold/algorithms/fold/segmented/reduce_by_keys.hpp>
