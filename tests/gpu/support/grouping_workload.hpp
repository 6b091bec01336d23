// Inputs, outputs and checks for one call of each job of a grouping route that takes scratch.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/support/device_array.hpp"
#include "gpu/support/grouping_route.hpp"

namespace lanefold::test {

// Many tiles, and columns long enough for two levels of totals.
inline constexpr group_sizes many_groups{.rows = 8'101, .columns = 37, .segments = 1'001, .bins = 7};

class grouping_workload {
 public:
  explicit grouping_workload(const group_sizes& sizes = many_groups);

  // Each seed gives other items, segments and edges, and selects another share of the items. It also marks
  // the outputs as unwritten.
  void write_inputs(std::uint32_t seed, cudaStream_t stream);

  // Neither waits for the GPU. The first is a select that feeds a scan through its count.
  void select_and_scan(const grouping_route& jobs, call how);
  void fold_groups(const grouping_route& jobs, call how);

  // Each compares its results with those of plain loops over the latest inputs.
  [[nodiscard]] testing::AssertionResult selection_was_right(cudaStream_t stream) const;
  [[nodiscard]] testing::AssertionResult groups_were_right(cudaStream_t stream) const;

 private:
  struct inputs {
    std::vector<std::uint32_t> items;
    std::vector<std::int64_t> offsets;
    std::vector<std::int64_t> begins;
    std::vector<std::int64_t> ends;
    std::vector<std::uint32_t> edges;
  };

  [[nodiscard]] inputs draw_inputs(std::uint32_t seed) const;

  group_sizes sizes_;
  inputs latest_;

  device_array<std::uint32_t> items_{sizes_.items()};
  device_array<std::int64_t> offsets_{sizes_.segments + 1};
  device_array<std::int64_t> begins_{sizes_.segments};
  device_array<std::int64_t> ends_{sizes_.segments};
  device_array<std::uint32_t> edges_{sizes_.bins + 1};

  device_array<std::uint32_t> kept_{sizes_.items()};
  device_array<std::int64_t> kept_count_{1};
  device_array<std::uint32_t> kept_sums_{sizes_.items()};
  device_array<std::uint32_t> offset_sums_{sizes_.segments};
  device_array<std::uint32_t> range_sums_{sizes_.segments};
  device_array<std::uint32_t> column_sums_{sizes_.items()};
  device_array<double> bin_counts_{sizes_.bins};
};

}  // namespace lanefold::test
