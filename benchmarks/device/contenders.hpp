// The implementations of each workload. All of them enqueue on the default stream.
#pragma once

#include <functional>
#include <map>
#include <string>

#include <lanefold/algorithms/framework/tuning.hpp>

#include "device/workloads.hpp"

namespace bench {

using runner = std::function<void(const operands&)>;

// By the name of the workload.
using runners = std::map<std::string, runner>;

runners template_runners();
runners template_runners(const lanefold::detail::tuning& instead_of_the_devices);
runners template_sort_runners();  // No tuning applies to them.
runners c_abi_runners();

runners cub_scan_runners();
runners cub_reduce_runners();
runners cub_transform_runners();
runners cub_segment_runners();
runners cub_selection_runners();
runners cub_sort_runners();
runners cub_statistics_runners();
runners thrust_runners();
std::string cub_version();

// For the workloads that have no peer: ways to the right result that are not worth timing.
runners reference_runners();

}  // namespace bench
