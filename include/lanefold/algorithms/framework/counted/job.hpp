// A job whose count is read when the work runs. The call's own count is only its bound.
#pragma once

#include <lanefold/iterators/access.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// This replaces the source in a call that has no future count.
struct fixed_count {};

template <class Job, class Source>
struct counted_job {
  Job job;
  Source source;
};

template <class Job, class Source, int Phase>
inline constexpr int least_resident_blocks<counted_job<Job, Source>, Phase> =
    least_resident_blocks<Job, Phase>;
template <class Job, class Source>
inline constexpr int kernel_phases<counted_job<Job, Source>> = kernel_phases<Job>;

template <class Integer>
LANEFOLD_HOST_DEVICE int64 count_within(Integer count, int64 bound) {
  if (count <= Integer{0}) return 0;
  return static_cast<int64>(smaller(static_cast<uint64>(count), static_cast<uint64>(bound)));
}

}  // namespace lanefold::detail
