// Segments of a fixed length, such as the rows of a matrix.
#pragma once

#include <lanefold/algorithms/fold/fold_types.hpp>
#include <lanefold/algorithms/fold/segmented/job.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// Shared memory holds four flagged tiles, and the way through rows must not take the registers for them.
LANEFOLD_HOST_DEVICE constexpr int row_resident_blocks(int accumulator_bytes) {
  return accumulator_bytes <= 16 ? 4 : 0;
}

template <class T, fold_kind Kind, class... Parts>
inline constexpr int least_resident_blocks<segmented_job<T, Kind, fixed_segments, Parts...>> =
    row_resident_blocks(sizeof(T));

}  // namespace lanefold::detail
