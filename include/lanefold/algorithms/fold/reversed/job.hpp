// A scan from the last item to the first is the same scan over reversed iterators and mirrored segments.
#pragma once

#include <lanefold/algorithms/fold/scan/job.hpp>
#include <lanefold/algorithms/fold/segmented_job.hpp>
#include <lanefold/algorithms/framework/keys.hpp>
#include <lanefold/iterators/reverse.hpp>

namespace lanefold::detail {

template <class Job>
struct reversed_job {
  Job job;
};

template <class Job>
inline constexpr int least_resident_blocks<reversed_job<Job>> = least_resident_blocks<Job>;

LANEFOLD_CALLS_USER_CODE
template <class Iterator>
LANEFOLD_HOST_DEVICE reverse_iterator<Iterator> from_last(Iterator items, int64 count) {
  access::advance(items, count);
  return reverse_iterator<Iterator>(items);
}

LANEFOLD_CALLS_USER_CODE
template <class Segments>
LANEFOLD_HOST_DEVICE mirrored<Segments> mirror(const Segments& segments, int64 /*count*/) {
  return {segments};
}

LANEFOLD_CALLS_USER_CODE
template <class Keys, class Equal>
LANEFOLD_HOST_DEVICE key_runs<reverse_iterator<Keys>, Equal> mirror(const key_runs<Keys, Equal>& runs,
                                                                    int64 count) {
  return {from_last(runs.keys, count), runs.equal};
}

LANEFOLD_CALLS_USER_CODE
template <class T, bool Exclusive, class In, class Out, class... Parts>
LANEFOLD_HOST_DEVICE auto mirror_job(const scan_job<T, Exclusive, In, Out, Parts...>& job, int64 count) {
  return scan_job<T, Exclusive, reverse_iterator<In>, reverse_iterator<Out>, Parts...>{
      from_last(job.in, count), from_last(job.out, count), job.op, job.init, job.total};
}

LANEFOLD_CALLS_USER_CODE
template <class T, fold_kind Kind, class Segments, class In, class Out, class... Parts>
LANEFOLD_HOST_DEVICE auto mirror_job(const segmented_job<T, Kind, Segments, In, Out, Parts...>& job,
                                     int64 count) {
  using segments = decltype(mirror(job.segments, count));
  return segmented_job<T, Kind, segments, reverse_iterator<In>, reverse_iterator<Out>, Parts...>{
      mirror(job.segments, count),
      from_last(job.in, count),
      from_last(job.out, count),
      job.op,
      job.init,
      job.total};
}

}  // namespace lanefold::detail
