// All that the user said about one plan. A plan keeps it, so that it can be saved and built again.
#pragma once

#include <memory>
#include <variant>

#include "describe/algorithms.hpp"
#include "describe/builder.hpp"
#include "describe/kernel.hpp"

namespace lanefold::runtime {

using algorithm_description =
    std::variant<scan_description, fold_description, transform_description, segmented_description,
                 scan_by_key_description, reduce_by_key_description, run_length_description,
                 select_description, unique_description, histogram_description, search_description,
                 for_each_description, extremum_description, merge_sort_description, radix_sort_description,
                 kernel_description>;

struct description {
  std::unique_ptr<builder> pieces;  // Holds the target, and owns all that `algorithm` points to.
  algorithm_description algorithm;
  const iterator* future_count = nullptr;
};

// A description that shares nothing with `pieces`. It holds what `algorithm` reaches, and the structs that
// the source of those pieces names.
description copy_description(const builder& pieces, const algorithm_description& algorithm,
                             const iterator* future_count);

}  // namespace lanefold::runtime
