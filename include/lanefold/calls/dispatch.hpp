// Checks a call and hands its job to the back end.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/backends/backend.hpp>
#include <lanefold/backends/host.hpp>
#include <lanefold/backends/scratch_query.hpp>
#include <lanefold/calls/arguments.hpp>
#include <lanefold/calls/captures.hpp>
#include <lanefold/calls/data_checks.hpp>
#include <lanefold/calls/indirect_output.hpp>
#include <lanefold/calls/lengths.hpp>
#include <lanefold/calls/mistakes.hpp>
#include <lanefold/calls/operand.hpp>
#include <lanefold/calls/repeats.hpp>
#include <lanefold/calls/start_job.hpp>

#if defined(__CUDACC__)
#include <lanefold/backends/cuda.hpp>
#endif

namespace lanefold::detail {

template <class Backend>
using side_of = conditional<runs_kernels<Backend>, in_kernel, on_host>;

// What a call states besides its job.
template <class Source, class Check = no_check>
struct call_terms {
  static constexpr bool is_fixed = is_same<Source, fixed_count>;

  call_sizes sizes;
  Source count_source;
  caller_scratch scratch;
  Check check;  // It checks the offsets or edges.

  template <class Other = no_check>
  [[nodiscard]] call_terms<Source, Other> with(const call_sizes& all_sizes, const Other& other = {}) const {
    return {all_sizes, count_source, scratch, other};
  }
};

template <class Count, class... Options>
auto terms_of(const Count& count, const Options&... options) {
  return call_terms<decltype(source_of(count))>{
      bound_of(count), source_of(count), scratch_among(options...), {}};
}

template <class Backend, class Job, class Source, class Check, class... Iterators>
void dispatch(const Backend& backend, const Job& job, const scheduler& algorithm,
              const call_terms<Source, Check>& terms, const operand<Iterators>&... operands) {
  const call_sizes& sizes = terms.sizes;
  check_sizes(algorithm, sizes);
  const operand count{terms.count_source, 1, operand_role::count};
  check_operands(backend, sizes.count, terms.scratch, count, operands...);
  check_data(backend, sizes, terms.check, count, operands...);

  caller_scratch scratch = terms.scratch;
  const auto start = [&](const Job& ready) {
    const prepared_launch launch = prepare_launch(backend, algorithm, sizes, scratch);
    (check_repeats_before(backend, terms, scratch, operands), ...);
    detail::start_job(backend, ready, terms.count_source, launch);
  };
  if constexpr ((may_hold_addresses<plain<Iterators>> || ...)) {
    const exposure exposed =
        detail::find_exposure(detail::stream_of(backend), job, sizes.count, terms.scratch, operands...);
    if (exposed.includes_scratch) scratch = {};
    if (exposed.output_count > 0) return detail::write_indirectly(backend, job, terms, exposed, start);
  }
  start(job);
}

template <class Backend, class Job, class Source, class Check, class... Iterators>
void dispatch(const scratch_query<Backend>& query, const Job&, const scheduler& algorithm,
              const call_terms<Source, Check>& terms,
              [[maybe_unused]] const operand<Iterators>&... operands) {
  check_sizes(algorithm, terms.sizes);
  if constexpr (is_same<Backend, length_check>) {
    (operands.for_each_use(terms.sizes.count, query.backend), ...);
  } else if constexpr (runs_kernels<Backend>) {
    const tuning shapes = kernel_backend<Backend>::device_tuning(query.backend);
    *query.bytes = larger(*query.bytes, algorithm.scratch_bound(terms.sizes, algorithm.items, shapes));
    ((*query.bytes = larger(*query.bytes, scratch_for_repeats(terms.sizes.count, operands, shapes))), ...);
  }
}

}  // namespace lanefold::detail
