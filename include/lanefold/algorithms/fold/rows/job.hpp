// Segments of a fixed length, such as the rows of a matrix.
#pragma once

#include <lanefold/algorithms/fold/fold_types.hpp>
#include <lanefold/algorithms/fold/segmented/job.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// Shared memory holds four flagged tiles, and the way through rows must not take the registers for them.
LANEFOLD_HOST_DEVICE constexpr int row_resident_blocks(const fold_types& types) {
  return types.accumulator_bytes <= 16 ? 4 : 0;
}

template <class T, fold_kind Kind, class In, class... Parts>
inline constexpr int least_resident_blocks<segmented_job<T, Kind, fixed_segments, In, Parts...>> =
    row_resident_blocks(types_of_fold<T, In>());

}  // namespace lanefold::detail
