// What a thread does where a segment ends among its staged items: it begins again from the next one's start.
#pragma once

#include <lanefold/algorithms/fold/fold_kernel.hpp>
#include <lanefold/algorithms/fold/segmented_job.hpp>

namespace lanefold::detail {

// Every segment starts alike, and none has a total.
template <class T>
struct common_start {
  partial<T> start;

  [[nodiscard]] LANEFOLD_DEVICE partial<T> first() const { return start; }

  template <bool IsFinal>
  [[nodiscard]] LANEFOLD_DEVICE partial<T> after_end(int /*position*/, const T& /*sum*/) const {
    return start;
  }
};

// Where each segment has its own init, they have no start in common.
template <class T, class Init>
LANEFOLD_DEVICE common_start<carrier<T>> common_start_of([[maybe_unused]] const Init& init) {
  if constexpr (is_per_segment<Init>) {
    return {};
  } else {
    return {segment_start<T>(init, 0)};
  }
}

// The segments of a scan have their own inits or totals, so an end must find out whose it is.
template <class T, class Job, class Borders>
struct own_starts {
  const Job& job;
  const Borders& borders;
  int64 first_item;
  index_range ending;

  [[nodiscard]] LANEFOLD_DEVICE partial<carrier<T>> first() const {
    return segment_start<T>(job.init, number_at(0));
  }

  template <bool IsFinal>
  [[nodiscard]] LANEFOLD_DEVICE partial<carrier<T>> after_end(int position, const carrier<T>& sum) const {
    if constexpr (IsFinal) store_result<T>(job.total, sum, number_at(position));
    return segment_start<T>(job.init, number_at(position + 1));
  }

  // Past the last item, any segment will do.
  [[nodiscard]] LANEFOLD_DEVICE int64 number_at(int position) const {
    const int64 segment =
        smaller(borders.segment_of(first_item + position, ending), borders.segment_count - 1);
    return given_number<decltype(Job::segments)>(segment, borders.segment_count);
  }
};

}  // namespace lanefold::detail
