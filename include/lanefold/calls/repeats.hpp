// The templates' checks that no output takes two items to one place. A call with no permutation compiles
// none.
#pragma once

#include <lanefold/algorithms/map/scatter/host.hpp>
#include <lanefold/algorithms/map/scatter/kernel.hpp>
#include <lanefold/algorithms/map/scatter/schedule.hpp>
#include <lanefold/backends/scratch_query.hpp>
#include <lanefold/calls/data_checks.hpp>
#include <lanefold/calls/operand.hpp>
#include <lanefold/calls/start_job.hpp>

namespace lanefold::detail {

// The check of a call that has none but to keep the last item for each place.
struct keeps_last_items : no_check {};

// `source` may cut the count short, as in a future count.
template <class Backend, class Out, class Source>
void check_repeats(const Backend& backend, const Out& out, int64 count, const Source& source,
                   caller_scratch scratch) {
  if (count <= 1) return;
  const prepared_launch launch = prepare_launch(backend, repeat_check_scheduler, count, scratch);
  for (int route = 0; route < access::routes<Out>().count; ++route) {
    detail::start_job(backend, repeat_check_job<Out>{out, route}, source, launch);
  }
}

template <class Backend, class Terms, class Iterator>
void check_repeats_before(const Backend& backend, const Terms& terms, caller_scratch scratch,
                          const operand<Iterator>& used) {
  if constexpr (access::routes<Iterator>().count > 0 && !is_same<decltype(terms.check), keeps_last_items>) {
    if (!is_written(used.role)) return;
    if (used.count != every_item)
      return check_repeats(backend, used.iterator, used.count, fixed_count{}, scratch);
    check_repeats(backend, used.iterator, terms.sizes.count, terms.count_source, scratch);
  }
}

// What that check adds to a call's scratch.
template <class Iterator>
uint64 scratch_for_repeats(int64 call_count, const operand<Iterator>& used, const tuning& device) {
  if constexpr (access::routes<Iterator>().count > 0) {
    if (is_written(used.role))
      return repeat_check_scheduler.scratch_bound(larger(call_count, used.count), {}, device);
  }
  return 0;
}

}  // namespace lanefold::detail
