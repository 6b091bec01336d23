// Each suite adds its benchmarks to Google Benchmark.
#pragma once

#include <string>
#include <vector>

namespace bench {

// Each sweep is "field=value,value,..." for a field of the tuning. Every combination becomes a contender.
void add_device_suite(const std::vector<std::string>& sweeps);

void add_overhead_suite();
void add_build_suite();
void add_host_suite();

}  // namespace bench
