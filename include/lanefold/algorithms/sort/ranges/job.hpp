// A sort of segments with separate begins and ends. It lists them in their order, as the offsets of another
// sort.
#pragma once

#include <lanefold/algorithms/fold/ranges/job.hpp>
#include <lanefold/algorithms/sort/gaps.hpp>

namespace lanefold::detail {

// The job's own segments are a stand-in until that list exists.
template <class Job, class Ranges>
struct sort_of_ranges {
  Job job;
  Ranges ranges;

  // `offsets` has the begin and the end of each range. Empty ranges come last.
  LANEFOLD_CALLS_USER_CODE
  [[nodiscard]] LANEFOLD_HOST_DEVICE Job by(const int64* offsets) const {
    Job listed = job;
    listed.segments = gapped_segments(gapped_offsets(offsets), larger<int64>(2 * ranges.count - 1, 0));
    return listed;
  }
};

template <class Job, class Ranges, int Phase>
inline constexpr int least_resident_blocks<sort_of_ranges<Job, Ranges>, Phase> =
    least_resident_blocks<Job, Phase>;
template <class Job, class Ranges>
inline constexpr int kernel_phases<sort_of_ranges<Job, Ranges>> = kernel_phases<Job>;

// These launches come before those of the sort itself. ranges/kernel.hpp says what each does.
enum listing_step : int { clear_marks_step = -5, mark_step, count_marks_step, sum_marks_step, list_step };

// Offsets in the scratch, in words of 64 bits. The sort's own part comes after these.
struct listing_layout {
  static constexpr int items_per_mark_word = 32;
  static constexpr int64 most_chunks = 4096;

  int64 item_count;
  int64 range_count;

  // One more than the items need, so that their end has a word too.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 mark_words() const {
    return item_count / items_per_mark_word + 1;
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 chunk_words() const {
    return round_up<int64>(divide_up(mark_words(), most_chunks), warp_lanes);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 chunks() const {
    return divide_up(mark_words(), chunk_words());
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 chunk_sums() const { return mark_words(); }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 offsets() const {
    return chunk_sums() + smaller(mark_words(), most_chunks);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 size() const {
    return round_up<int64>(offsets() + 2 * range_count, 4);
  }
};

}  // namespace lanefold::detail
